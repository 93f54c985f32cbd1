"""How often the ranker puts a person's reply first among ten, nine of them from other turns.

python -m benchmarks.ranking [--split dev]
"""

from chatbot.command import run
from chatbot.corpora import duconv
from chatbot.models.ranker import Ranker
from chatbot.paths import SHIPPED_MODELS
from chatbot.training.ranker_candidates import bot_turns
from chatbot.training.ranker_task import first_among_ten


def main(split: str = "test_1", every: int = 1) -> None:
    dialogues = duconv.read_dialogues(duconv.split_path(split))
    # A test row's earlier turns are its history, and only its last is a response.
    turns = (dialogues if split == "test_1" else bot_turns(dialogues))[::every]
    ranker = Ranker.load(SHIPPED_MODELS)
    for renamed, rivals in ((False, "as they were said"), (True, "with this talk's topics")):
        print(f"{len(turns)} turns, rivals {rivals}: {first_among_ten(ranker, turns, renamed):.1%}")


if __name__ == "__main__":
    run(main)
