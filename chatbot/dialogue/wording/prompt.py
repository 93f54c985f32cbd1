"""What the generator is given for a turn."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from chatbot.schema import BACKGROUND, Dialogue, Turn
from knowledge import Fact

_NAME, _MODEL = "名称", "参考"
_DIRECTED_HISTORY = 2


def directed_prompt(
    topics: Sequence[str],
    stated: Sequence[Fact],
    named: Iterable[str],
    known: Iterable[Fact],
    history: Sequence[Turn],
) -> Dialogue:
    """Ask for a reply that states these facts and says these names."""
    involved = {fact.subject for fact in stated} | {fact.object for fact in stated}
    return Dialogue(
        topics=tuple(topics),
        goal=(*stated, *(Fact(name, _NAME, name) for name in named)),
        knowledge=tuple(f for f in known if f.predicate in BACKGROUND and f.subject in involved),
        turns=tuple(history[-_DIRECTED_HISTORY:]),
        directed=True,
    )


def to_rewrite(prompt: Dialogue, retrieved: str) -> Dialogue:
    """The prompt with a retrieved reply beside its facts, to be copied from or reworded."""
    return replace(prompt, knowledge=(*prompt.knowledge, Fact("", _MODEL, retrieved)))


def stated_by(prompt: Dialogue) -> list[Fact]:
    return [fact for fact in prompt.goal if fact.predicate != _NAME]
