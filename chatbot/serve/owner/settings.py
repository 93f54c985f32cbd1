"""The bot's name, greeting and contact."""

from fastapi import APIRouter, Response

from chatbot.serve.chat import Chat
from chatbot.serve.owner.pages import Text, done, page

_LONGEST = {"name": 30, "greeting": 300, "contact": 300}


def routes(chat: Chat) -> APIRouter:
    router, library = APIRouter(), chat.library

    def form(values: dict[str, str], notice: str = "") -> Response:
        own = {"values": values, "bot": library.host(), "longest": _LONGEST}
        return page("settings", 400 if notice else 200, notice, **own)

    @router.get("/settings")
    def show() -> Response:
        return form(library.setup.settings.model_dump())

    @router.post("/settings")
    def save(name: Text = "", greeting: Text = "", contact: Text = "") -> Response:
        values = {"name": name.strip(), "greeting": greeting.strip(), "contact": contact.strip()}
        if any(len(values[key]) > most for key, most in _LONGEST.items()):
            limits = "名字最多 {name} 字，问候语最多 {greeting} 字，联系方式最多 {contact} 字。"
            return form(values, limits.format(**_LONGEST))
        library.setup.change(**values)
        return done("settings")

    return router
