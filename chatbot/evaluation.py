"""Answering DuConv rows through the same pipeline as a chat, and scoring the replies."""

from collections.abc import Sequence

from chatbot import metrics
from chatbot.corpora.duconv import Row
from chatbot.dialogue.bot import Chatbot
from chatbot.dialogue.state import Goal
from chatbot.dialogue.values import excerpt_of
from chatbot.schema import BACKGROUND, MAX_MESSAGE_CHARACTERS, Dialogue, Reply
from chatbot.text import repeats_a_phrase, words
from knowledge import Fact, Store


def reply_to(dialogue: Dialogue, bot: Chatbot) -> Reply:
    """The bot's next turn, given only this dialogue's facts, goal and history."""
    start, topic = dialogue.topics
    bot = bot.with_knowledge(Store(dialogue.knowledge + dialogue.goal))
    turns = [
        turn._replace(content=turn.content[:MAX_MESSAGE_CHARACTERS])
        for turn in dialogue.turns
        if turn.content
    ]
    message = turns.pop().content if turns and turns[-1].role == "user" else None
    talk = bot.conversation(Goal(topic, start, dialogue.goal), [turn._asdict() for turn in turns])
    return talk.send(message) if message else talk.open()


def selections(replies: Sequence[str], rows: Sequence[Row]) -> list[bool]:
    """For each row whose person states a fact, whether the reply states one of the same."""
    theirs = [_facts_in(row.response or "", row.dialogue) for row in rows]
    return [
        bool(facts & _facts_in(reply, row.dialogue))
        for reply, row, facts in zip(replies, rows, theirs, strict=True)
        if facts
    ]


def _facts_in(text: str, dialogue: Dialogue) -> set[Fact]:
    """Judged by the text alone, so that every system is judged alike."""
    facts = dialogue.goal + dialogue.knowledge
    return {f for f in facts if f.predicate not in BACKGROUND and excerpt_of(f.object, text)}


def score(replies: Sequence[str], rows: Sequence[Row]) -> str:
    """The official scorer's figures as a table, beside the people's own where they have one."""
    responses = [row.response or "" for row in rows]
    ours, theirs = [words(text) for text in replies], [words(text) for text in responses]
    lines = [
        f"Replies     {len(replies)}",
        f"F1          {metrics.character_f1(ours, theirs):.2f}",
        *(f"BLEU-{n}      {metrics.bleu(ours, theirs, n):.4f}" for n in (1, 2)),
    ]
    for n in (1, 2):
        bot, human = (metrics.distinct(side, n) for side in (ours, theirs))
        lines.append(f"Distinct-{n}  {_shown(bot)}  (human replies: {_shown(human)})")
    bot, human = (_share([*map(repeats_a_phrase, side)]) for side in (replies, responses))
    return "\n".join(
        [
            *lines,
            f"Repeats     {_shown(bot)}  (human replies: {_shown(human)})",
            f"Selection   {_shown(_share(selections(replies, rows)))}",
            "F1 is over characters; BLEU and Distinct are over jieba words.",
            "Repeats is the share that say four characters twice. Selection is the share that",
            "state a fact that the person stated, where the person stated any.",
        ]
    )


def _share(outcomes: Sequence[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None


def _shown(figure: float | None) -> str:
    return "undefined" if figure is None else f"{figure:.4f}"
