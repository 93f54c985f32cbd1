"""All that the parser learns from, as jobs that each make some examples."""

import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import batched, chain
from math import ceil
from pathlib import Path
from random import Random
from typing import NamedTuple

from chatbot.config import ParserData
from chatbot.corpora import cmrc, kdconv, kgclue, selection
from chatbot.corpora.download import corpus_folder, desk_cases
from chatbot.dialogue.query import Verb
from chatbot.dialogue.world import World
from chatbot.paths import in_home
from chatbot.training.parser import corpora, rewriting, written
from chatbot.training.parser.attributes import made_up_table, unanswered_by
from chatbot.training.parser.composing import Composer
from chatbot.training.parser.composing_fans import FanComposer
from chatbot.training.parser.labels import Exchange, Talk
from chatbot.training.parser.written import Organisation
from knowledge import STARTER_GRAPH, Fact, InputError, Store, read_facts

_HELD_OUT = 16
"""One organisation in this many."""
_COMPOSED = 8

Lesson = Callable[[Random], tuple[World, list[Talk]]]
_Reader = Callable[[Random], corpora.Lesson]


class Lessons(NamedTuple):
    train: list[Lesson]
    dev: list[Lesson]
    texts: list[str]
    """A sample of their text, for the vocabulary and to tell one run's data from another's."""


def is_held_out(path: Path) -> bool:
    return zlib.crc32(path.name.encode()) % _HELD_OUT == 0


def lessons(settings: ParserData) -> Lessons:
    folder = in_home(settings.talks) if settings.talks else written.FOLDER
    read = {path: written.read_organisation(path) for path in sorted(folder.glob("*.txt"))}
    asides = [
        e
        for own in read.values()
        if not (own.tables or own.documents)
        for talk in own.talks
        for e in talk
    ]
    read = {path: own for path, own in read.items() if own.tables or own.documents}
    if len(read) < 2:
        raise InputError(f"{folder} needs two .txt files of labelled talks or more")
    dev = list(filter(is_held_out, read)) or list(read)[:1]
    taught = [own for path, own in read.items() if path not in dev and not own.is_starter]
    fans = [own for path, own in read.items() if path not in dev and own.is_starter]
    cells = (written.cells_of(*table) for own in taught for table in own.tables.items())
    names = list(dict.fromkeys(cell.name for cell in chain(*cells) if len(cell.name) > 1))
    once: list[Lesson] = [partial(_varied, own, asides, names) for own in taught]
    once += [partial(_made_up, asides, names)] * (2 * len(taught) // 3)
    once += [partial(_starter, asides, names)] * (len(taught) // 10)
    once += [partial(_fans, own, asides) for own in fans] * settings.fan_draws
    found = list(_corpora()) if settings.corpus_draws else []
    draws = ceil(settings.corpus_draws)
    share = settings.corpus_draws / max(draws, 1)
    print(
        f"Talks of {len(taught)} organisations; corpora: {', '.join(dict(found)) or 'none'}",
        flush=True,
    )
    return Lessons(
        [*once * settings.draws, *[partial(_corpus, read, share) for _, read in found] * draws],
        [partial(_as_written, read[path]) for path in dev],
        [
            *dict(found),
            *(line for path in read for line in path.read_text(encoding="utf-8").splitlines()),
        ],
    )


def _world(facts: Sequence[Fact]) -> World:
    return World(Store(facts))


def _as_written(own: Organisation, _: Random) -> tuple[World, list[Talk]]:
    return _starter_world() if own.is_starter else _world(list(written.facts_of(own))), own.talks


@cache
def _starter_world() -> World:
    return _world(read_facts(STARTER_GRAPH))


def _fans(
    own: Organisation, asides: Sequence[Exchange], random: Random
) -> tuple[World, list[Talk]]:
    return _starter_world(), _joined(list(own.talks), asides, random)


def _varied(
    own: Organisation, asides: Sequence[Exchange], names: Sequence[str], random: Random
) -> tuple[World, list[Talk]]:
    facts, talks = list(written.facts_of(written.thinned(own, random))), own.talks
    draw = random.random()
    if draw < (0.1 if own.documents else 0.6):
        facts, talks = rewriting.as_triples(facts, talks)
    world = _world(facts)
    composer = Composer(world, random, names)
    talks = [*talks, *(composer.talk() for _ in range(_COMPOSED if world.store.facts else 0))]
    if draw > 0.86:
        facts, talks = rewriting.as_prose(facts, talks, random)
        world = _world(facts)
    elif draw > 0.78 and len(world.store.shelf.documents) == 1:
        facts, by_number = rewriting.with_numbered_clauses(facts, random)
        world, talks = _world(facts), talks + by_number
    talks += rewriting.introductions(facts, random)
    return world, _joined(talks, asides, random)


def _joined(talks: list[Talk], asides: Sequence[Exchange], random: Random) -> list[Talk]:
    """Customers go from one matter to the next without starting afresh."""
    random.shuffle(talks)
    joined: list[Talk] = []
    for talk in talks:
        opens_clearly = talk and all(label.where or not label.table for label in talk[0].labels)
        if joined and opens_clearly and random.random() < 0.35:
            joined[-1] += _mixed(talk, asides, random)
        else:
            joined.append(_mixed(talk, asides, random))
    return joined


def _mixed(talk: Talk, asides: Sequence[Exchange], random: Random) -> Talk:
    """With small talk between its turns, and with some of them typed as one message."""
    mixed: Talk = []
    for exchange in talk:
        draw, before = random.random(), mixed[-1] if mixed else None
        both = (*before.labels, *exchange.labels) if before else ()
        ask = all(label.verb in (Verb.GET, Verb.QUOTE, Verb.NONE, Verb.LIST) for label in both)
        if (
            draw < 0.12
            and before
            and ask
            and len(both) < 4
            and len(exchange.message) > 5 < len(before.message)
        ):
            link = random.choice([" ", " ", "，", "？", " 还有", "？另外", " 对了 "])
            mixed[-1] = Exchange(before.message.rstrip("？") + link + exchange.message, both)
            continue
        if draw > 0.95 and asides:
            aside = random.choice(asides)
            if aside.labels[0].verb not in (Verb.NOD, Verb.MORE, Verb.CHANGE, Verb.CHAT):
                mixed.append(aside)
        mixed.append(exchange)
    murmurs = [aside for aside in asides if aside.labels[0].verb in (Verb.NOD, Verb.CHAT)]
    while asides and random.random() < 0.38:
        mixed += [random.choice(random.choice([asides, murmurs or asides]))] * random.choice(
            (1, 1, 2)
        )
    return mixed


def _made_up(
    asides: Sequence[Exchange], names: Sequence[str], random: Random
) -> tuple[World, list[Talk]]:
    start = random.randrange(len(names))
    grid, unanswered = made_up_table(names[max(start - 8, 0) : start + 4], random)
    facts: list[Fact] = list(written.cells_of("资料", grid))
    world = _world(rewriting.as_triples(facts, [])[0] if random.random() < 0.4 else facts)
    talks = [Composer(world, random, names, unanswered).talk() for _ in range(10)]
    return world, _joined(talks, asides, random)


def _starter(
    asides: Sequence[Exchange], names: Sequence[str], random: Random
) -> tuple[World, list[Talk]]:
    world = _starter_world()
    lacking = unanswered_by(world.store.predicates)
    talks = [Composer(world, random, names, lacking).talk() for _ in range(15)]
    talks += [FanComposer(world, random).talk() for _ in range(60)]
    return world, _joined(talks, asides, random)


def _corpus(read: _Reader, share: float, random: Random) -> tuple[World, list[Talk]]:
    facts, talks = read(random)
    return _world(facts), [talk for talk in talks if random.random() < share]


def _corpora() -> Iterator[tuple[str, _Reader]]:
    """Those under CHATBOT_DATA. None is downloaded."""
    if not os.environ.get("CHATBOT_DATA"):
        return
    for folder in desk_cases():
        for share in (slice(start, None, 3) for start in range(3)):
            yield (folder.name, partial(corpora.desk_case, folder, share))
    with suppress(InputError):
        corpus_folder("kdconv")
        for domain in kdconv.DOMAINS:
            for share in (slice(start, None, 3) for start in range(3)):
                yield "kdconv", partial(corpora.kdconv_talks, domain, share)
    with suppress(InputError):
        for some in batched(kgclue.read_questions("train"), 600, strict=False):
            yield "kgclue", partial(corpora.kgclue_talks, some)
    with suppress(InputError):
        corpus_folder("dbqa")
        for _ in range(3):
            yield "dbqa", partial(corpora.article_talks, selection.training_sets("dbqa")[0])
    with suppress(InputError):
        asked = [
            q for split in ("dev", "trial") for q in cmrc.read_questions(cmrc.split_path(split))
        ]
        for part in batched(asked, 1100, strict=False):
            yield "cmrc2018", partial(corpora.article_talks, part)
