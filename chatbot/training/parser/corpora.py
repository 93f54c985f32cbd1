"""Public corpora as labelled talks. Each function gives knowledge, and talks about it."""

import json
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any

from chatbot.corpora import kdconv
from chatbot.dialogue.query import Role, Verb
from chatbot.schema import Question
from chatbot.training.parser.labels import Exchange, Label, Talk, Wanted
from chatbot.training.parser.rewriting import sentence
from knowledge import Fact, Store, read_facts, spoken
from knowledge.files import read_text
from knowledge.table import NAME, Table

Lesson = tuple[list[Fact], list[Talk]]
_ROLES = {"=": Role.IS, "has": Role.IS, ">=": Role.AT_LEAST, "<=": Role.AT_MOST}
_ASKING = ("谁", "什么", "啥", "哪", "多少", "几", "怎么", "多", "何")
_ACQUAINTED = ("知道", "看过", "听过", "听说过", "了解", "去过", "认识")


def desk_case(folder: Path, share: slice, _: Random) -> Lesson:
    """CrossWOZ or RiSAWOZ: tables in knowledge/, and talks.json with the corpus's own labels."""
    facts = read_facts(folder / "knowledge")
    tables = {table.title: table for table in Store(facts).tables}
    talks = []
    for turns in json.loads(read_text(folder / "talks.json"))[share]:
        talks.append(list[Exchange]())
        for before, turn in pairwise([dict[str, Any](), *turns]):
            heard = "".join(each.message + (each.reply or "") for each in talks[-1]) + turn["say"]
            label = _desk_label(turn, before, tables.get(turn.get("table", "")), heard)
            talks[-1].append(Exchange(turn["say"], (label,) if label else (), turn["reply"]))
    return facts, talks


def _desk_label(
    turn: dict[str, Any], before: dict[str, Any], table: Table | None, heard: str
) -> Label | None:
    if table is None:
        return Label(Verb.BYE) if "再见" in turn["say"] and "吗" not in turn["say"] else None
    where = []
    for label, operator, value in turn["where"]:
        if operator == "between":
            where += [
                Wanted(label, Role.AT_LEAST, (value[0],)),
                Wanted(label, Role.AT_MOST, (value[1],)),
            ]
        elif value == "其他":
            continue
        elif operator in _ROLES:
            where.append(Wanted(label, _ROLES[operator], (value,)))
        else:
            return None
    if "cells" in turn:
        if rows := table.names.items.get(turn["row"]):
            named = [Wanted(table.naming[0], Role.IS, (turn["row"],))]
            telling = [wanted for wanted in where if wanted.label in table.naming[1:] and rows[1:]]
            is_heard = spoken(turn["row"]).partition("，")[0][:6] in heard
            where = named + telling if is_heard or not where else where
        return Label(Verb.GET, table.title, tuple(turn["cells"]), tuple(where)) if where else None
    is_search = "fits" in turn or (
        where and turn["where"] != before.get("where") and not before.get("table")
    )
    return Label(Verb.PICK, table.title, table.naming[:1], tuple(where)) if is_search else None


def kdconv_talks(domain: str, share: slice, random: Random) -> Lesson:
    """Each speaker in turn is the user. Some facts are left out, to be admitted."""
    dialogues = kdconv.read_dialogues(domain, "train")
    used = dict.fromkeys(f for dialogue in dialogues for message in dialogue for f in message.facts)
    gone = {cell for cell in dict.fromkeys(f[:2] for f in used) if random.random() < 0.12}
    talks = []
    for dialogue in dialogues[share]:
        for first in (0, 1):
            opening = [Exchange("", (), dialogue[0].text)] * first
            pairs = list(pairwise(dialogue))[first::2]
            talks.append(
                opening
                + [Exchange(a.text, _kdconv_labels(a, b, gone, random), b.text) for a, b in pairs]
            )
    return [fact for fact in used if fact[:2] not in gone], talks


def _kdconv_labels(
    asking: kdconv.Message, reply: kdconv.Message, gone: set[tuple[str, str]], random: Random
) -> tuple[Label, ...]:
    text, cells = asking.text, list(dict.fromkeys(fact[:2] for fact in reply.facts))
    question = text.rstrip("？?").replace("。", "，").replace("！", "，").rpartition("，")[2]
    is_open = any(word in question for word in _ASKING)
    if not set(text) & set("？?"):
        is_remark = not any(word in text for word in (*_ASKING, "吗", "推荐", "介绍", "说", "告诉"))
        return (Label(Verb.CHAT),) if is_remark and random.random() < 0.3 else ()
    if len({subject for subject, _ in cells}) != 1:
        return ()
    subject = cells[0][0]
    where = (Wanted(NAME, Role.IS, (spoken(subject),)),)
    after_name = question.partition(spoken(subject))[2]
    if (
        after_name
        and not is_open
        and "的" not in after_name
        and any(word in question for word in _ACQUAINTED)
        and len(after_name) < 9
    ):
        return (Label(Verb.ABOUT, where=where),)
    if len(cells) > 2 or any(label == kdconv.DESCRIPTION for _, label in cells):
        return ()
    if gone.intersection(cells):
        return (Label(Verb.NONE),) * (len(cells) == 1)
    return (Label(Verb.GET, columns=tuple(label for _, label in cells), where=where),)


def kgclue_talks(asked: Sequence[tuple[str, Fact]], random: Random) -> Lesson:
    """Each subject gets others' facts too, and some lose the fact or their whole row."""
    facts, talks = list[Fact](), list[Talk]()
    for question, fact in asked:
        others = (
            other for _, other in random.sample(asked, min(random.randint(2, 14), len(asked)))
        )
        # A predicate with two of the same characters may be a synonym.
        own = [
            Fact(fact.subject, *o[1:])
            for o in others
            if len(set(o.predicate) & set(fact.predicate))
            < min(2, len(fact.predicate), len(o.predicate))
        ]
        draw = random.random()
        facts += (
            [] if draw < 0.04 else own if draw < 0.26 else random.sample([*own, fact], len(own) + 1)
        )
        label = Label(
            Verb.GET,
            columns=(fact.predicate,),
            where=(Wanted(NAME, Role.IS, (spoken(fact.subject),)),),
        )
        exchange = Exchange(question, (Label(Verb.NONE) if draw < 0.26 else label,))
        if talks and random.random() < 0.2:
            talks[-1].append(exchange)
        else:
            talks.append([exchange])
    return facts, talks


def article_talks(questions: Sequence[Question], random: Random) -> Lesson:
    """DBQA or CMRC as a folder of articles, of which some are missing."""
    articles = dict.fromkeys(question.candidates for question in questions)
    kept = {own: number for number, own in enumerate(articles) if random.random() > 0.22}
    talks: list[Talk] = []
    for before, question in pairwise([Question("", ()), *questions]):
        title = str(kept.get(question.candidates, ""))
        pairs = zip(question.candidates, question.labels, strict=False)
        if not (right := tuple(sentence(title, "", text) for text, label in pairs if label)):
            continue
        label = Label(Verb.QUOTE, sentences=right) if title else Label(Verb.NONE)
        if talks and before.candidates == question.candidates and random.random() < 0.5:
            talks[-1].append(_following(Exchange(question.text, (label,)), before.text, random))
        else:
            talks.append([Exchange(question.text, (label,))])
    return [sentence(str(at), "", text) for own, at in kept.items() for text in own], talks


def _following(exchange: Exchange, before: str, random: Random) -> Exchange:
    """With a pronoun or nothing for the name that both questions open with."""
    shared = next(
        (at for at, (a, b) in enumerate(zip(exchange.message, before, strict=False)) if a != b), 0
    )
    name = exchange.message[:shared].rstrip("的是在有于")
    if len(name) < 2 or len(exchange.message) - len(name) < 5:
        return exchange
    rest = exchange.message[len(name) :]
    return exchange._replace(message=random.choice(["它" + rest, "他" + rest, rest.lstrip("的")]))
