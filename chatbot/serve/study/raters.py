"""The routes behind a rater's private link."""

import logging
from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, Depends, HTTPException, Path, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel, Field, StrictInt

from chatbot.serve.study.addresses import root
from chatbot.serve.study.limits import Limits
from chatbot.serve.study.views import render
from chatbot.study.desk import Desk, GoneError, Rater, SilentError
from chatbot.study.review import review
from chatbot.study.status import rater_path

Number = Annotated[int, Path(ge=1, le=10**9)]


class Visit(NamedTuple):
    rater: Rater
    root: str
    home: str


class Score(BaseModel):
    turn: StrictInt
    criterion: str
    score: StrictInt


class Message(BaseModel):
    left: StrictInt
    text: str = Field(min_length=1)  # With a constraint, pydantic also refuses broken Unicode.


def rater_routes(desk: Desk) -> APIRouter:
    router = APIRouter(prefix=rater_path("{token}"))
    limits = Limits()

    def identify(token: str, request: Request) -> Visit:
        rater = desk.rater(token)
        if rater is None:
            raise HTTPException(404)
        limits.admit(rater.id)
        if rater.withdrawn:
            raise GoneError("你已退出，你的评分和聊天内容都已删除。")
        request.state.home = root(request) + rater_path(token)
        return Visit(rater, root(request), request.state.home)

    visitor = Depends(identify)

    def show(template: str, visit: Visit, **values: Any) -> Response:
        return HTMLResponse(render(template, plan=desk.study.plan, **visit._asdict(), **values))

    def go(visit: Visit, page: str = "") -> Response:
        return RedirectResponse(visit.home + page, 303)

    @router.get("")
    def resume(visit: Visit = visitor) -> Response:
        rater = visit.rater
        if not rater.consented:
            progress = desk.progress(rater.id)
            return show("consent", visit, progress=progress, complete=desk.is_complete())
        # Once the code is earned the link shows it, and further work is only offered.
        if not desk.code(rater.id) and (number := desk.current(rater.id)):
            return go(visit, f"/items/{number}")
        return show("end", visit, code=desk.code(rater.id), progress=desk.progress(rater.id))

    @router.get("/next")
    def go_on(visit: Visit = visitor) -> Response:
        number = desk.current(visit.rater.id)
        return go(visit, f"/items/{number}" if number else "")

    @router.post("/consent")
    def consent(visit: Visit = visitor) -> Response:
        desk.consent(visit.rater.id)
        return go(visit, "" if desk.is_complete() else "/guide")

    @router.get("/guide")
    def guide(visit: Visit = visitor) -> Response:
        return show("guide", visit, criteria=desk.study.criteria)

    @router.get("/items")
    def own_scores(visit: Visit = visitor) -> Response:
        rater = visit.rater.id
        return show("review", visit, entries=review(desk.study, rater), code=desk.code(rater))

    @router.get("/items/{number}")
    def item(number: Number, visit: Visit = visitor) -> Response:
        rater = visit.rater.id
        is_done = desk.items(rater)
        task = desk.task(rater, number)
        earlier = [f"/items/{other}" for other in is_done if other < number]
        later = [f"/items/{other}" for other in is_done if other > number]
        # Paging through old items must not take new work for a rater who has the code.
        onward = "" if is_done.get(number) else "/next"
        return show(
            "item",
            visit,
            task=task,
            previous=earlier[-1] if earlier else None,
            following=later[0] if later else onward,
            place=desk.place(rater, number),
            progress=desk.progress(rater),
        )

    @router.put("/items/{number}/scores", status_code=204)
    def score(number: Number, given: Score, visit: Visit = visitor) -> None:
        desk.score(visit.rater.id, number, (given.turn, given.criterion), given.score)

    @router.put("/items/{number}/messages", status_code=204)
    def say(number: Number, message: Message, visit: Visit = visitor) -> None:
        with limits.one_message(visit.rater.id):
            try:
                desk.say(visit.rater.id, number, message.left, message.text)
            except SilentError as error:
                logging.getLogger(__name__).error("%s", error)
                raise HTTPException(502, "对方暂时没有回应，请再发送一次。") from error

    @router.post("/finish")
    def finish(visit: Visit = visitor) -> Response:
        desk.stop_waiting(visit.rater.id)
        return go(visit)

    @router.get("/withdraw")
    def ask_to_withdraw(visit: Visit = visitor) -> Response:
        return show("withdraw", visit)

    @router.post("/withdraw")
    def withdraw(visit: Visit = visitor) -> Response:
        desk.withdraw(visit.rater.id)
        return go(visit)

    return router
