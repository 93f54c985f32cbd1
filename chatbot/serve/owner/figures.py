"""The figures, as lines for the page to plot."""

from collections.abc import Sequence
from typing import NamedTuple

from fastapi import APIRouter, Response

from chatbot.criteria import CRITERIA, SCORES
from chatbot.owner.figures import SAMPLED, periods
from chatbot.serve.chat import Chat
from chatbot.serve.diversity import human_distinct
from chatbot.serve.owner.pages import page


class Plot(NamedTuple):
    title: str
    hint: str
    lines: dict[str, Sequence[float | None]]
    top: float
    form: str


def routes(chat: Chat) -> APIRouter:
    router = APIRouter()

    @router.get("/figures")
    def figures(monthly: bool = False) -> Response:
        own = periods(chat.log, monthly)
        talks = [period.conversations for period in own]
        people = " 和 ".join(f"{human_distinct(n, SAMPLED):.2f}" for n in (1, 2))
        plots = [
            Plot("对话数", "", {"对话": talks}, max(2, max(talks) + max(talks) % 2), "{:.0f}"),
            Plot(
                "答上来的比例",
                "提问里得到回答或推荐的比例，其余是“不知道”或反问。答上来不一定答对。",
                {"比例": [period.answered for period in own]},
                1,
                "{:.0%}",
            ),
            Plot(
                "平均评分",
                "访客打的分，从 0 到 2。",
                {c.label: [period.ratings[name] for period in own] for name, c in CRITERIA.items()},
                max(SCORES),
                "{:.1f}",
            ),
            Plot(
                "回复的多样性",
                f"每期前 {SAMPLED} 条回复里不重复的词和词对的比例。DuConv 里的真人是 {people}。",
                {f"Distinct-{n}": [period.distinct[n] for period in own] for n in (1, 2)},
                1,
                "{:.2f}",
            ),
        ]
        return page("figures", plots=plots, labels=[p.label for p in own], monthly=monthly)

    return router
