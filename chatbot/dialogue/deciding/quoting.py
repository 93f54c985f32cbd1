"""Replying by quoting a document, or a table of questions and answers."""

import re
from collections.abc import Sequence

from chatbot.dialogue.deciding import doubts, social
from chatbot.dialogue.finding import Finder
from chatbot.dialogue.phrasebook import expresses
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.tracking import cues
from chatbot.dialogue.tracking.content import content_runs, is_content, split_words
from chatbot.dialogue.tracking.message import Message
from chatbot.dialogue.tracking.naming import names_in
from chatbot.dialogue.tracking.reading import (
    POINTER,
    bare_question,
    contrasted,
    quotation,
    whole_question,
)
from chatbot.dialogue.tracking.state import State
from chatbot.dialogue.world import World
from chatbot.schema import Act
from knowledge import Store, fold
from knowledge.documents.shelf import Passage, Shelf
from knowledge.fact import Answer

_INTRODUCE = re.compile(r"(?:给我|简单)*(?:介绍|讲讲|说说|聊聊|谈谈)(?:一?下)?\W*(.+?)[吧呗]?\W*")
_REMARK = re.compile(r"[我你很真太挺]|^好|[了啊呀啦哦]\W*$")
_LIST_ITEMS = 8
_LONGEST_ITEM = 60
_NOT_FOUND = Plan(
    "unknown",
    (
        "资料里没有找到答案，这个我不知道。",
        "抱歉，资料里没有写到，我不知道。",
        "这个我不知道，资料里没查到。",
    ),
)
_LISTENING = Plan("chat", ("想知道资料里的什么，直接问我就好。", "还有什么想查的吗？"))
_THE_END = Plan("chat", ("这部分就这些了，还想问什么？", "没有更多了，问问别的吧。"))


def instead_of(plan: Plan, message: Message, state: State, world: World, finder: Finder) -> Plan:
    """A quotation, where that serves better than the plan that the triples gave."""
    store, question = world.store, whole_question(state)
    if verbatim := finder.asked_verbatim(state.turns[-1].content):
        return _answering(verbatim)
    if message.wants_more and state.reading.place is not None:
        return read_on(state, store)
    if not store.facts and cues.NEW_TOPIC.search(message.text) and not names_in(question):
        return _open_another(state, store.shelf)
    asks = bool(
        message.questions or cues.QUESTION.search(question) or _INTRODUCE.fullmatch(question)
    )
    has_content = bool(content_runs(question) or cues.NEEDS_NO_CONTENT.search(question))
    polite = social.small_talk(question or message.text, "", world)
    if polite and not (asks and any(len(run) > 1 for run in content_runs(question))):
        return plan
    pointed = has_content or cues.WH.search(question) or _INTRODUCE.fullmatch(question)
    if message.wants_more or not pointed or (not asks and _REMARK.search(question)):
        return plan if store.facts else _LISTENING
    if _stands(plan, message, state):
        return plan
    adrift = not (state.reading.subject or state.topic) and len(store.shelf.documents) > 1
    if adrift and POINTER.match(question) and not names_in(question):
        return doubts.about_whom()
    if quoted := _quote(question, state, store, finder):
        return quoted
    if polite and not names_in(question):
        return plan
    from_triples = plan.facts and (plan.act in ("answer", "clarify") or message.wish or not asks)
    return plan if from_triples or (plan.act == "unknown" and state.topic) else _NOT_FOUND


def read_on(state: State, store: Store) -> Plan:
    """The next sentence of the document at hand, or else the first of one not yet opened."""
    shelf, place = store.shelf, state.reading.place
    if place is None:
        return _open_another(state, shelf)
    return _quoting(place + 1, shelf) if place + 1 in shelf.document_at(place) else _THE_END


def _open_another(state: State, shelf: Shelf) -> Plan:
    starts = (document.start for document in shelf.documents)
    first = next((at for at in starts if shelf.sentences[at] not in state.said), None)
    return _LISTENING if first is None else _quoting(first, shelf, "chat")


def _stands(plan: Plan, message: Message, state: State) -> bool:
    """Whether the triples plainly serve the message, so that no document need be read."""
    names = [name for phrase in message.phrases for name in phrase.names]
    if not plan.facts or (state.reading.place is not None and not any(n.entities for n in names)):
        return False
    plainly = any(expresses(message.text, fact.predicate) for fact in plan.facts)
    only_names = not any(content_runs(phrase.text) for phrase in message.phrases)
    return (
        plan.act in ("clarify", "recommend")
        or (plan.act == "answer" and plainly)
        or (only_names and bool(names))
    )


def _quote(question: str, state: State, store: Store, finder: Finder) -> Plan | None:
    shelf = store.shelf
    if answer := finder.answer(question):
        return _answering(answer)
    if not shelf:
        return None
    if wanted := _INTRODUCE.fullmatch(question):
        if (place := _introduction(wanted[1], finder.passages(wanted[1]), shelf)) is not None:
            return _quoting(place, shelf)
        question = f"{wanted[1]}是什么?"
    if (
        place := _beside(contrasted(state.turns[-1].content), state.reading.place, shelf)
    ) is not None:
        return _quoting(place, shelf)
    place = _follow_up(question, state, shelf, finder)
    return None if place is None else _quoting(place, shelf)


def _introduction(name: str, passages: list[Passage], shelf: Shelf) -> int | None:
    """The first sentence under a title or heading with the name, or the first to open with it."""
    places = [(place, shelf.sentences[place]) for p in passages for place in p.sentences]
    titled = [
        p.document.start
        for p in passages
        if name in fold(shelf.sentences[p.document.start].subject)
    ]
    headed = [place for place, sentence in places if name in fold(sentence.heading)]
    opening = [
        place
        for place, sentence in places
        if fold(sentence.object).startswith(name) and sentence.object.endswith("。")
    ]
    return next(iter(titled + headed + opening), None)


def _beside(other: str, place: int | None, shelf: Shelf) -> int | None:
    """After the price for adults, 那学生呢 asks for a sentence near it about students."""
    if place is None or len(other) < 2 or names_in(other):
        return None
    heading, document = shelf.sentences[place].heading, shelf.document_at(place)
    near = (place + step for step in (1, 0, 2, -1, -2) if place + step in document)
    section = (at for at in near if shelf.sentences[at].heading == heading)
    return next((at for at in section if other in fold(shelf.sentences[at].object)), None)


def _follow_up(question: str, state: State, shelf: Shelf, finder: Finder) -> int | None:
    """The document at hand comes first, unless the question names another's subject."""
    subject, earlier, place = state.reading
    anywhere = finder.passages(question)
    if place is None:
        left = subject or (fold(state.topic) if state.topic else "")
        # A lone document has no neighbour to be mistaken for.
        if left and len(shelf.documents) > 1 and not names_in(question):
            anywhere = [p for p in anywhere if _may_leave(question, left, "", p, shelf)]
        return finder.sentence(question, anywhere)
    document = shelf.document_at(place)
    at_hand, others = (
        finder.passages(question, document),
        [p for p in anywhere if p.document != document],
    )
    if others[:1] == anywhere[:1] and any(
        _names(question, p.document, document, shelf) for p in others
    ):
        return finder.sentence(question, anywhere)
    # What was quoted about adults does not answer 那学生呢, unless it speaks of students too.
    stale = contrasted(state.turns[-1].content) not in fold(shelf.sentences[place].object)
    if (found := finder.sentence(question, at_hand, place if stale else None)) is not None:
        return found
    if subject in earlier or POINTER.search(bare_question(state.turns[-1].content)):
        known = fold(shelf.text(at_hand[0]))
        others = [p for p in others if _may_leave(question, subject, known, p, shelf)]
    return finder.sentence(question, others)


def _words(question: str) -> list[str]:
    return [word for word in split_words(question) if len(word) > 1 and is_content(word)]


def _names(question: str, other: range, at_hand: range | None, shelf: Shelf) -> bool:
    """Whether the question has a name or a title's word that opens the other document alone."""
    theirs, ours = fold(shelf.about(other)), fold(shelf.about(at_hand)) if at_hand else ""
    title = fold(shelf.sentences[other.start].subject)
    names = [word for name in names_in(question) for word in _words(name) or [name]]
    return any(
        word in theirs and word not in ours
        for word in names + [w for w in _words(question) if w in title]
    )


def _may_leave(question: str, subject: str, known: str, passage: Passage, shelf: Shelf) -> bool:
    """有多少学生 is still about the school at hand, and another school's figure is no answer."""
    text = fold(shelf.text(passage))
    new = [word for word in _words(question) if word in text and word not in known]
    return subject in text or len(new) > 1 or _names(question, passage.document, None, shelf)


def _quoting(place: int, shelf: Shelf, act: Act = "answer") -> Plan:
    """A sentence that ends in a colon brings its list."""
    first, *following = shelf.sentences[
        place : min(place + 1 + _LIST_ITEMS, shelf.document_at(place).stop)
    ]
    quoted = [first]
    for sentence in following if first.object.endswith(("：", ":")) else ():
        text = sentence.object
        if (
            sentence.heading != first.heading
            or text.endswith(("：", ":"))
            or (quoted[1:] and len(text) > _LONGEST_ITEM)
        ):
            break
        quoted.append(sentence)
    return Plan(act, (quotation(quoted),), tuple(quoted), verbatim=True)


def _answering(answers: Sequence[Answer]) -> Plan:
    text = "\n".join(answer.object for answer in answers)
    return Plan("answer", (f"关于「{answers[0].subject}」：{text}",), tuple(answers), verbatim=True)
