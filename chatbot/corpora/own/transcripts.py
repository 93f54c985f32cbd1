"""Plain text: a line for each turn, and a blank line between dialogues."""

import re
from collections.abc import Sequence

from chatbot.corpora.own.turns import alternating, dialogue, role_of
from chatbot.schema import Dialogue, Turn

_SPEAKER = re.compile(r"([^\s:：]{1,12})\s*[:：]\s*(.*)")


def has_speakers(lines: Sequence[str]) -> bool:
    """Whether each line opens with one of two names, as 用户： and 客服： or A: and B: do."""
    found = [_SPEAKER.fullmatch(line) for line in lines]
    return all(found) and len({own[1].lower() for own in found if own}) == 2


def read(text: str) -> list[Dialogue]:
    blocks = re.split(r"\n\s*\n", "\n".join(text.splitlines()))
    talks = ([line.strip() for line in block.splitlines() if line.strip()] for block in blocks)
    return [dialogue(_turns(lines)) for lines in talks if lines]


def _turns(lines: Sequence[str]) -> list[Turn]:
    if not has_speakers(lines):
        return alternating(lines)
    said = [found.groups() for line in lines if (found := _SPEAKER.fullmatch(line))]
    speakers = list(dict.fromkeys(speaker.lower() for speaker, _ in said))
    bot_opens = role_of(speakers[0]) == "assistant" or role_of(speakers[1]) == "user"
    bot = speakers[not bot_opens]
    return [Turn("assistant" if who.lower() == bot else "user", text) for who, text in said]
