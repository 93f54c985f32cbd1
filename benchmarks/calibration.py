"""How often the parser is right at each confidence, on the organisations left out of its training.

python -m benchmarks.calibration [--model DIR] [--misses]

A reading is right if it cites the facts that the labelled one does.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from chatbot import Chatbot
from chatbot.command import run
from chatbot.dialogue.policy import Policy
from chatbot.dialogue.query import Query, Verb
from chatbot.dialogue.state import State
from chatbot.dialogue.tracker import hear, say
from chatbot.dialogue.wording.social import Host
from chatbot.training.parser import written
from chatbot.training.parser.labels import UnfitError, query_for
from chatbot.training.parser.lessons import is_held_out
from knowledge import Store

_THRESHOLDS = [step / 10 for step in range(10)]


def main(model: Path | None = None, misses: bool = False) -> None:
    loaded, counts = Chatbot.load([], model), {least: Counter[str]() for least in _THRESHOLDS}
    for path in filter(is_held_out, sorted(written.FOLDER.glob("*.txt"))):
        own = written.read_organisation(path)
        bot = loaded.with_knowledge(Store(written.facts_of(own)))
        for talk in own.talks:
            state = State()
            for message, labels, _ in talk:
                try:
                    labelled = [query_for(label, bot.world) for label in labels]
                except UnfitError:
                    break
                parsed = bot.listener.queries(message, state.turns, state.topic)
                state = hear(state, message, bot.world)
                policy = Policy(state, bot.world, Host(bot.name))
                wanted, given = policy.reply_to(labelled), policy.reply_to(_sure(parsed))
                is_right = set(given.facts) >= set(wanted.facts) and (
                    {f.subject for f in given.facts} == {f.subject for f in wanted.facts}
                )
                confidence = min(
                    (q.confidence for q in parsed if q.verb is not Verb.NONE), default=1
                )
                for least, own_counts in counts.items():
                    if given.facts and confidence >= least:
                        own_counts["right" if is_right else "wrong"] += 1
                    else:
                        own_counts["missed" if wanted.facts else "right"] += 1
                if misses and not is_right:
                    print(
                        f"{confidence:.2f}",
                        message,
                        given.wordings[0],
                        wanted.wordings[0],
                        sep=" | ",
                    )
                state = say(state, wanted.preface + wanted.wordings[0], bot.world)
    for least, own_counts in counts.items():
        shares = (
            f"{own_counts[v] / own_counts.total():6.1%} {v}" for v in ("right", "wrong", "missed")
        )
        print(f"answering from {least:.1f}:", *shares, f"of {own_counts.total()}")


def _sure(queries: Sequence[Query]) -> list[Query]:
    return [replace(query, confidence=1.0) for query in queries]


if __name__ == "__main__":
    run(main)
