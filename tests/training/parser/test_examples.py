from random import Random

import pytest
import torch
from torch.nn.functional import one_hot

from chatbot.dialogue.execute import select
from chatbot.dialogue.parse import Listener
from chatbot.dialogue.query import Match, Verb
from chatbot.models.parser import ROLES, VERBS, Scores
from chatbot.models.scene import BLOCK
from chatbot.training.parser.composing import Composer
from chatbot.training.parser.examples import ANSWERS, TARGET, Teacher
from chatbot.training.parser.labels import query_for
from tests import tiny
from tests.desks import COURSES, HOTEL, TEA, organisation, plan, queries, world_of

CERTAIN = 30.0


def scores_of(example):
    """Those of a parser that has learnt the example perfectly."""
    tokens = torch.from_numpy(example).long()
    options = tokens[1:][tokens[:, BLOCK].diff() != 0].clamp(min=0)
    return Scores(
        CERTAIN * one_hot(tokens[0, ANSWERS], VERBS)[None],
        CERTAIN * one_hot(options[:, ANSWERS], ROLES)[None],
        CERTAIN * one_hot(options[:, TARGET], len(options))[None],
    )


def meaning(query, world):
    rows = select(query.where, query.table, world.store) if query.table else []
    times = {m.term: [t.number for t in m.times] for m in query.where if isinstance(m, Match)}
    counted = {term: own for term, own in times.items() if own}
    return query.verb, query.columns, sorted(rows), counted, query.passage


@pytest.mark.parametrize(
    "line",
    [
        "龙井多少钱 => get 价格 | 名称=龙井",
        "龙井和铁观音的产地和价格 => get 产地,价格 | 名称=龙井 or 铁观音",
        "浙江或者江苏的有啥 => list 名称 | 产地=浙江 or 江苏",
        "不要绿茶，六十块以内的 => list 名称 | 类别!=绿茶 & 价格<=60",
        "50到100元的有几种 => count 名称 | 价格>=50 & 价格<=100",
        "又有花香又有果香的 => list 名称 | 香气=花香 & 香气=果香",
        "超过半斤的 => list 名称 | 净含量>250克",
        "福建的哪个最便宜 => min 价格 | 产地=福建",
        "两盒龙井加三盒铁观音 => sum 价格 | 名称=龙井 x2 or 铁观音 x3",
        "龙井多少钱，包邮吗 => get 价格 | 名称=龙井 ;; quote 包邮",
        "有咖啡吗 => none",
        "谢谢 => thanks",
    ],
)
def test_the_roles_marked_in_an_example_give_back_its_label(line, monkeypatch):
    message, labels = line.split(" => ")
    parser, world, scenes = tiny.parser(), world_of(TEA), []
    lay_out = parser.lay_out
    monkeypatch.setattr(parser, "lay_out", lambda scene: scenes.append(scene) or lay_out(scene))
    talks = organisation(f"{TEA}@@ talk\n{line}").talks
    scores = scores_of(next(Teacher(parser, world, Random(0)).examples(talks)))

    def parse(scene, most):
        """A chat shows other guesses than the teacher did, and they have no role."""
        taught = scenes[0].options
        places = [taught.index(option) if option in taught else -1 for option in scene.options]
        roles = torch.cat([scores.roles, torch.zeros_like(scores.roles[:, :1])], dim=1)
        roles[:, -1, :, 0] = CERTAIN
        targets = torch.nn.functional.pad(scores.targets, (0, 1, 0, 1))
        return scores._replace(roles=roles[:, places], targets=targets[:, places][:, :, places])

    monkeypatch.setattr(parser, "parse", parse)
    read = Listener(parser, tiny.simbert(), world).queries(message, [])
    assert [meaning(q, world) for q in read] == [meaning(q, world) for q in queries(TEA, labels)]
    assert min(query.confidence for query in read) > 0.9


def test_a_question_about_a_row_that_was_taken_out_is_taught_as_unanswerable():
    talks = organisation(f"{TEA}@@ talk\n龙井多少钱 => get 价格 | 名称=龙井").talks
    world = world_of(TEA.replace("龙井", "毛峰"))
    example = next(Teacher(tiny.parser(), world, Random(0)).examples(talks))
    assert example[0, ANSWERS].tolist() == [Verb.NONE, Verb.NO_FURTHER, Verb.NO_FURTHER]
    assert not (example[1:, ANSWERS] > 0).any()


@pytest.mark.parametrize("desk", [TEA, HOTEL, COURSES], ids=["tea", "hotel", "courses"])
def test_composed_talks_are_answerable_and_nearly_all_become_examples(desk):
    world, random = world_of(desk), Random(0)
    talks = [Composer(world, random, ["山地车", "羽绒服"]).talk() for _ in range(25)]
    asked = [(e.message, query_for(e.labels[0], world)) for talk in talks for e in talk]
    assert {Verb.GET, Verb.LIST, Verb.SUM, Verb.NONE} <= {query.verb for _, query in asked}
    for message, _ in asked:
        assert message.strip() and not set("{}@") & set(message), message
    replies = [plan(desk, [query]) for _, query in asked if query.table]
    # Some ask on purpose for an empty cell, or for what no row has.
    assert sum(bool(reply.facts) for reply in replies) > 0.75 * len(replies)
    examples = list(Teacher(tiny.parser(), world, random).examples(talks))
    assert len(examples) > 0.85 * len(asked)
