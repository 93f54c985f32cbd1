"""NaturalConv: free conversations about news articles. Tencent hands it out under its own terms."""

from pydantic import BaseModel, TypeAdapter, ValidationError

from chatbot.config import explain
from chatbot.corpora.download import corpus_folder
from knowledge import InputError
from knowledge.files import read_text


class _Dialogue(BaseModel):
    dialog_id: str | int
    content: list[str]


def read_dialogues(split: str) -> list[list[str]]:
    """The utterances of each dialogue that train.txt, dev.txt or test.txt lists."""
    folder = corpus_folder("naturalconv")
    release, listing = folder / "dialog_release.json", folder / f"{split}.txt"
    try:
        dialogues = TypeAdapter(list[_Dialogue]).validate_json(read_text(release))
    except ValidationError as error:
        raise InputError(f"{release}: {explain(error)}") from error
    by_id = {str(dialogue.dialog_id): dialogue.content for dialogue in dialogues}
    try:
        return [by_id[name] for name in read_text(listing).split()]
    except KeyError as error:
        raise InputError(f"{listing} lists {error}, which {release.name} lacks") from error
