"""What went unanswered, and the answers and synonyms that the owner gives."""

import threading
from itertools import islice

from fastapi import APIRouter, Response

from chatbot.owner.unanswered import gaps, last_reply, question_key
from chatbot.schema import MAX_MESSAGE_CHARACTERS
from chatbot.serve.chat import Chat
from chatbot.serve.owner.pages import Text, done, page
from knowledge import InputError, Store, spoken
from knowledge.reading.corrections import Correction

_SHOWN, _SUGGESTED = 40, 1500


def routes(chat: Chat) -> APIRouter:
    router, library, setup = APIRouter(), chat.library, chat.library.setup
    editing = threading.Lock()

    def choices() -> dict[str, list[str]]:
        store = library.store()
        rows, columns = (
            list(islice(own, _SUGGESTED)) for own in (store.subjects, store.predicates)
        )
        return {"rows": rows, "columns": columns}

    def replace(wording: str, *new: Correction) -> None:
        with editing:
            key = question_key(wording)
            kept = [own for own in setup.corrections() if question_key(own.wording) != key]
            setup.set_corrections([*kept, *new])
            library.changed(setup.corrections_path)

    def ignore(question: str) -> None:
        with editing:
            setup.change(ignored=[*setup.settings.ignored, question_key(question)])

    @router.get("/")
    def unanswered() -> Response:
        settled = {*setup.settings.ignored, *(question_key(c.wording) for c in setup.corrections())}
        found = [gap for gap in gaps(chat.log) if question_key(gap.question) not in settled]
        shown = [(gap, *last_reply(chat.log, gap)) for gap in found[:_SHOWN]]
        return page("unanswered", gaps=shown, count=len(found), **choices())

    @router.post("/ignore")
    def dismiss(asked: Text) -> Response:
        ignore(asked)
        return done("./")

    @router.get("/corrections")
    def listing(wording: str = "") -> Response:
        return _listing("", Correction(wording))

    def _listing(notice: str, draft: Correction) -> Response:
        own = {"corrections": setup.corrections(), "path": setup.corrections_path, "draft": draft}
        return page("corrections", 400 if notice else 200, notice, **own, **choices())

    @router.post("/correct")
    def correct(
        wording: Text = "", answer: Text = "", row: Text = "", column: Text = "", asked: Text = ""
    ) -> Response:
        draft = Correction(*(own.strip() for own in (wording, answer, row, column)))
        try:
            if asked and not (draft.answer or (draft.row and draft.column)):
                raise InputError("请写下答案，或者把行和列都选上。")
            replace(draft.wording, _checked(draft, library.store()))
        except InputError as error:
            return _listing(error.chinese, draft)
        if asked and question_key(asked) != question_key(draft.wording):
            ignore(asked)
        return done("./" if asked else "corrections", "learned")

    @router.post("/uncorrect")
    def uncorrect(wording: Text = "") -> Response:
        replace(wording)
        return done("corrections")

    return router


def _checked(correction: Correction, store: Store) -> Correction:
    """With the row under its stored name."""
    wording, answer, row, column = correction
    if max(len(wording), len(answer)) > MAX_MESSAGE_CHARACTERS:
        raise InputError(f"说法和答案各不能超过 {MAX_MESSAGE_CHARACTERS} 字。")
    if correction.fact() is None:
        raise InputError("请填说法，再填答案，或者选行、列。答案和行、列只能二选一。")
    if row and row not in store.subjects:
        named = [m.entities for m in store.link(row) if m.end - m.start == len(row)]
        if len(names := {spoken(entity) for own in named for entity in own}) != 1:
            raise InputError(f"资料里没有叫“{row[:50]}”的一行，请从提示里选。")
        row = names.pop()
    if column and column not in store.predicates:
        raise InputError(f"资料里没有叫“{column[:50]}”的一列，请从提示里选。")
    owners = (fact.subject for fact in store.with_predicate(column))
    if row and column and not any(row in (own, spoken(own)) for own in owners):
        raise InputError(f"“{row}”的“{column}”是空的。请先补进文件，或直接写答案。")
    return correction._replace(row=row)
