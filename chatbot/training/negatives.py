"""Wrong replies that are hard to tell from the true one."""

from random import Random

from chatbot.retrieval.slots import any_of
from chatbot.schema import Dialogue
from chatbot.text import finish, words


def from_another_turn(example: Dialogue, other: Dialogue, renamed: bool) -> str:
    """The other's reply. If `renamed`, it speaks of our topics, so that no name gives it away."""
    names = dict(zip(other.topics, example.topics, strict=False)) if renamed else {}
    return any_of(names).sub(lambda name: names[name[0]], other.turns[-1].content)


def with_a_swapped_fact(example: Dialogue, random: Random) -> str:
    """The reply with one name or value in place of another of the dialogue's."""
    reply = example.turns[-1].content
    facts = example.goal + example.knowledge
    values = list(
        dict.fromkeys([*example.topics, *(f.object for f in facts if len(f.object) < 16)])
    )
    stated = any_of(value for value in values if value in reply).findall(reply)
    others = [value for value in values if value not in reply and len(value) > 1]
    return (
        reply.replace(random.choice(stated), random.choice(others), 1) if stated and others else ""
    )


def broken(reply: str, other: str, random: Random) -> str:
    """The reply cut off, stuttering, with words lost or out of order, or run into another."""
    split = words(reply)
    if len(split) < 4:
        return ""
    at = random.randrange(1, len(split) - 2)
    end = min(at + random.randint(1, 3), len(split) - 2)
    before, span, after = split[:at], split[at:end], split[end:]
    foreign = words(other)
    ways = (
        before + span,
        before + span + span + after,
        before + after,
        before + after[:1] + span + after[1:],
        before + foreign[len(foreign) // 2 :],
        span + after,
    )
    return finish("".join(random.choice(ways)).lstrip("，。！？"))
