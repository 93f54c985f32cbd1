"""An item, which is what one page shows, and the questions that are asked about it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import TypeAdapter

from chatbot.schema import Turn
from chatbot.study.criteria import Criterion
from chatbot.study.plan import PREFERENCES, Plan
from chatbot.study.scenarios import Scenario

WHOLE = 0
"""The turn number of a question about the whole dialogue."""

Key = tuple[int, str]
"""A question's turn and criterion."""


class Side(NamedTuple):
    system: str
    turns: tuple[Turn, ...]
    """Those that follow the scenario's fixed ones."""

    @property
    def replies(self) -> list[str]:
        return [turn.content for turn in self.turns if turn.role == "assistant"]


class Question(NamedTuple):
    turn: int
    criterion: Criterion
    scores: tuple[int, ...]

    @property
    def key(self) -> Key:
        return self.turn, self.criterion.name


def criteria_for(scenario: Scenario, plan: Plan) -> list[Criterion]:
    return [
        criterion
        for criterion in plan.criteria
        if (scenario.whole or criterion.scope == "reply")
        and (scenario.start.topics or not criterion.needs_goal)
    ]


@dataclass(frozen=True)
class Item:
    scenario: Scenario
    sides: tuple[Side, ...]
    """One, or two in a comparison."""
    expect: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """The scores that pass, if this is an attention check."""

    def questions(self, plan: Plan) -> list[Question]:
        scenario = self.scenario
        criteria = criteria_for(scenario, plan)
        if len(self.sides) == 2:
            turn = WHOLE if scenario.whole else scenario.first_turn
            return [Question(turn, criterion, PREFERENCES) for criterion in criteria]
        turns = range(scenario.first_turn, scenario.first_turn + len(self.sides[0].replies))
        return [
            Question(turn, criterion, tuple(criterion.scores))
            for turn in (*turns, WHOLE)
            for criterion in criteria
            if (turn == WHOLE) == (criterion.scope == "conversation")
        ]

    def passes(self, scores: dict[Key, int]) -> bool:
        """Whether every score of each criterion in `expect` is one that it lists."""
        return all(score in self.expect.get(name, (score,)) for (_, name), score in scores.items())

    def to_json(self) -> str:
        return _JSON.dump_json(self).decode()

    @staticmethod
    def from_json(text: str) -> Item:
        return _JSON.validate_json(text)


_JSON = TypeAdapter(Item)
