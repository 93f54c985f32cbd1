"""The error for input that we refuse."""


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and is fit to show to the user.

    Commands print the English message, and the page shows `chinese`.
    """

    def __init__(self, english: str, chinese: str | None = None) -> None:
        super().__init__(english)
        self.chinese = chinese or english
