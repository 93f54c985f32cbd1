"""Following the talk about documents: what was quoted, and what a follow-up question means."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from chatbot.dialogue.tracking import cues
from chatbot.dialogue.tracking.content import content_runs
from chatbot.dialogue.tracking.naming import names_in
from chatbot.dialogue.tracking.state import Bookmark, State
from knowledge import fold
from knowledge.documents.shelf import Shelf
from knowledge.fact import BODY, Sentence

_OPENS, _CLOSES = "写道：「", "」"
POINTER = re.compile(
    rf"(?<![其吉])[他她它](?![们俩人])|(?:^|(?<=[在去到]))[这那](?:里|儿|边)|^(?:[这那](?:{cues.CLASSIFIER}|[所条项篇份])|该)"
)
"""A word that points at what was talked about."""
_AND_THAT = re.compile(r"(\w{1,16}?)的?(?:呢|的话)\W*")
_LONGEST_QUESTION = 120


def quotation(sentences: Sequence[Sentence]) -> str:
    title, place, _ = sentences[0]
    where = f"《{title.strip('《》')}》" + ("" if place == BODY else f"（{place}）")
    return f"{where}里{_OPENS}" + "\n".join(sentence.object for sentence in sentences) + _CLOSES


def quoted_places(text: str, shelf: Shelf) -> list[int]:
    """Where the sentences of one of our quotations stand."""
    lines = text.partition(_OPENS)[2].rpartition(_CLOSES)[0].split("\n")
    for first in shelf.places_of(lines[0]) if lines[0] else ():
        if quotation(shelf.sentences[first : first + len(lines)]) in text:
            return list(range(first, first + len(lines)))
    return []


def bare_question(text: str) -> str:
    """Folded, and without the words that only lead up to the question."""
    folded = fold(text).strip()[-_LONGEST_QUESTION:]
    lead = cues.GREETING.match(folded)
    folded = folded[lead.end() :] if lead else folded
    filler = cues.FILLER.match(folded)
    return folded[filler.end() :] if filler else folded


def contrasted(message: str) -> str:
    """The 学生 of 那学生呢, which asks the last question again about something else."""
    question = bare_question(message)
    other = _AND_THAT.fullmatch(question)
    return other[1] if other and not cues.WH.search(question) else ""


def whole_question(state: State) -> str:
    """The user's last message, with what it points at or leaves out put back."""
    if not state.turns or state.turns[-1].role != "user":
        return ""
    question, (subject, earlier, _) = bare_question(state.turns[-1].content), state.reading
    if earlier and (other := contrasted(state.turns[-1].content)):
        if subject in earlier and names_in(other):
            return earlier.replace(subject, other, 1)
        # After 成人票多少钱, 那学生呢 is 学生多少钱.
        rest = earlier.replace(subject, "", 1)
        replaced = next(iter(content_runs(cues.WH.split(rest)[0])), "")
        return (subject if subject in earlier else "") + rest.replace(replaced, other, 1)
    subject = subject or state.topic or ""
    pointer = POINTER.search(question)
    # In 张三说他几岁, the question has its own subject.
    if subject and pointer and not names_in(question[: pointer.start()]):
        return question[: pointer.start()] + fold(subject) + question[pointer.end() :]
    return question


def after_quoting(state: State, place: int, shelf: Shelf) -> Bookmark:
    question, before = whole_question(state), state.reading
    document, sentence = shelf.document_at(place), shelf.sentences[place]
    if not content_runs(question):
        question = before.question
    names = fold(f"{shelf.about(document)}\n{sentence.heading}\n{sentence.object}")
    subject = _opening_name(question, names)
    if not subject and before.place in document:
        subject = before.subject
    return Bookmark(subject or fold(sentence.subject), question, place)


def after_silence(state: State, shelf: Shelf) -> Bookmark:
    """After a turn that quoted nothing. If a stranger was asked about, 它 is now that stranger."""
    question, before = whole_question(state), state.reading
    known = "" if before.place is None else fold(shelf.text(shelf.passage_at(before.place)))
    stranger = next((name for name in names_in(question) if name not in known), None)
    if stranger and cues.QUESTION.search(question):
        # A name may go on past where it is recognised.
        whole = re.search(f"{re.escape(stranger)}[^的是在有于哪什多几怎,?]*", question)
        return Bookmark(whole[0] if whole else stranger, question)
    return before._replace(question=question) if cues.WH.search(question) else before


def _opening_name(question: str, text: str) -> str:
    """The name near the question's start that the text has too."""
    blocks = SequenceMatcher(None, question, text, autojunk=False).find_longest_match(
        0, min(len(question), 24)
    )
    name = re.split(r"[的是在有于,]", question[blocks.a : blocks.a + blocks.size])[0]
    return name if names_in(name) else ""
