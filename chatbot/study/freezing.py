"""Asking every system for its replies once, before any rater arrives."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations
from math import comb

from tqdm import tqdm

from chatbot.schema import Turn
from chatbot.study.items import Item, Side, criteria_for
from chatbot.study.masking import blind
from chatbot.study.plan import Check, Plan, SystemPlan
from chatbot.study.scenarios import Scenario, ScenarioReader
from chatbot.study.systems import Connect, play, read_replies
from knowledge import InputError

MAX_ITEMS = 20_000


def freeze(plan: Plan, connect: Connect) -> list[Item]:
    """The study's items and attention checks. Whatever can be refused is, before a model runs."""
    reader = ScenarioReader(plan)
    source = reader.read()
    places = reader.sample(len(source))
    scenarios = [source[place] for place in places]
    width = 2 if plan.design == "compare" else 1
    if (count := len(scenarios) * comb(len(plan.systems), width)) > MAX_ITEMS:
        raise InputError(f"{count:,} items exceed the limit of {MAX_ITEMS:,}: set items.count")
    for scenario in scenarios:
        if not criteria_for(scenario, plan):
            raise InputError(f"none of the criteria applies to dialogue {scenario.dialogue}")
    checks = [
        _check_item(check, f"attention.checks.{number}", reader, plan)
        for number, check in enumerate(plan.attention.checks if plan.attention else ())
    ]

    replies: dict[str, Sequence[Sequence[str]]] = {}
    for system in sorted(plan.systems, key=lambda system: not (system.replies or system.human)):
        with naming(system):
            if system.replies:
                lines = read_replies(system.replies, source)
                replies[system.name] = [lines[place] for place in places]
            elif system.human:
                replies[system.name] = [_human_replies(scenario) for scenario in scenarios]
            else:
                replies[system.name] = _generate(system, scenarios, connect)

    items = []
    for index, scenario in enumerate(scenarios):
        sides = [
            Side(
                system.name,
                scenario.with_replies(
                    [blind(text, plan, scenario) for text in replies[system.name][index]]
                ),
            )
            for system in plan.systems
        ]
        items += [Item(scenario, shown) for shown in combinations(sides, width)]
    return items + checks


@contextmanager
def naming(system: SystemPlan) -> Iterator[None]:
    """Say which system a refusal is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"system {system.name!r}: {error}") from error


def _human_replies(scenario: Scenario) -> Sequence[str]:
    if not scenario.human:
        raise InputError(f"dialogue {scenario.dialogue} has no human `response`")
    return scenario.human


def _generate(
    system: SystemPlan, scenarios: Sequence[Scenario], connect: Connect
) -> list[list[str]]:
    speaker = connect(system)
    if not any(scenario.prompts for scenario in scenarios):
        # Otherwise a rater would be the first to find that it does not answer.
        speaker(scenarios[0].after([Turn("user", "你好")]))
    return [play(scenario, speaker) for scenario in tqdm(scenarios, system.name, disable=None)]


def _check_item(check: Check, where: str, reader: ScenarioReader, plan: Plan) -> Item:
    scenario = reader.convert(check, "", where)
    if not check.response or not scenario.prompts:
        raise InputError(f"{where}: a check needs `history` or `script`, and `response`")
    if len(check.rival) != (len(check.response) if plan.design == "compare" else 0):
        raise InputError(f"{where}: a comparison, and no other design, needs a `rival` response")
    shown = (replies for replies in (check.response, check.rival) if replies)
    item = Item(scenario, tuple(Side("", scenario.with_replies(r)) for r in shown), check.expect)
    offered = {question.criterion.name: question.scores for question in item.questions(plan)}
    for name, accepted in check.expect.items():
        if name not in offered:
            raise InputError(f"{where}: {name!r} is not asked; choose from {', '.join(offered)}")
        if not set() < set(accepted) < set(offered[name]):
            raise InputError(f"{where}: expect some, and not all, of {name}'s {offered[name]}")
    return item
