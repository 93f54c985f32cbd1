import random
import subprocess
import sys

import pytest

from knowledge import Fact, Store, paths

DIRECTED = Fact("《活着》", "导演", "张艺谋")
CAST = Fact("《活着》", "主演", "葛优、巩俐")
WORKS = Fact("巩俐", "代表作", "活着、霸王别姬")
BORN = Fact("张艺谋", "出生年份", "2012")
ALIAS = Fact("葛优", "别名", "巩俐")
GENRE = Fact("霸王别姬（电影）", "类型", "剧情/爱情")
FACTS = [DIRECTED, CAST, WORKS, BORN, ALIAS, GENRE, Fact("2012", "片长", "158")]


@pytest.fixture
def store():
    return Store([*FACTS, DIRECTED])


def test_facts_are_kept_once_and_in_order(store):
    assert list(store.facts) == FACTS
    assert len(store) == 7
    assert list(store.subjects)[:3] == ["《活着》", "巩俐", "张艺谋"]
    assert list(store.about("《活着》")) == [DIRECTED, CAST]
    assert list(store.with_predicate("类型")) == [GENRE]


def test_asking_for_what_is_missing_adds_nothing(store):
    assert not store.about("无")
    assert not store.with_predicate("无")
    assert "无" not in store.subjects
    assert "无" not in store.predicates


def test_values_match_by_item_script_and_title_marks(store):
    assert list(store.with_value("愛情")) == [GENRE]
    assert list(store.with_value("《霸王别姬》")) == [WORKS]
    assert list(store.with_value("剧情/爱情")) == [GENRE]
    assert not store.with_value("15.8")


def test_objects_name_subjects(store):
    assert store.entities_in(WORKS) == ("《活着》", "霸王别姬（电影）")
    assert list(store.pointing_to("霸王别姬（电影）")) == [WORKS]


def test_an_alias_or_a_year_is_no_edge(store):
    assert store.is_alias(ALIAS)
    assert list(store.pointing_to("巩俐")) == [CAST]
    assert store.entities_in(BORN) == ()


def test_path_follows_facts_in_both_directions(store):
    assert store.path("张艺谋", "霸王别姬（电影）") == [DIRECTED, CAST, WORKS]
    assert store.path("巩俐", "巩俐") == []
    assert store.path("巩俐", "2012") is None
    assert store.path("巩俐", "无") is None


@pytest.mark.parametrize("seed", range(20))
def test_path_is_as_short_as_a_plain_search_finds(seed):
    chance = random.Random(seed)
    nodes = [f"n{index}" for index in range(25)]
    edges = [Fact(node, "to", chance.choice(nodes)) for node in nodes + nodes[:6]]
    store = Store(edges)
    distances, level = {}, {"n0"}
    for distance in range(25):
        distances |= dict.fromkeys(level, distance)
        level = {end for s, _, o in edges if {s, o} & level for end in (s, o)} - set(distances)
    for goal in nodes:
        path = store.path("n0", goal)
        assert (None if path is None else len(path)) == distances.get(goal)
        here = "n0"
        for subject, _, value in path or []:
            here = {subject: value, value: subject}[here]
        assert path is None or here == goal


def test_path_gives_up_past_its_budget_but_goes_round_a_hub(monkeypatch):
    monkeypatch.setattr(paths, "MAX_FACTS_VISITED", 30)
    chain = Store(Fact(f"n{index}", "to", f"n{index + 1}") for index in range(100))
    assert chain.path("n0", "n99") is None
    spokes = [Fact(f"n{index}", "in", "hub") for index in range(100)]
    assert Store([*spokes, Fact("hub", "is", "big")]).path("n98", "n99") == spokes[98:]


def test_importing_the_package_loads_no_dictionary():
    heavy = {"jieba", "pypinyin", "opencc", "openpyxl", "charset_normalizer"}
    code = f"import sys, knowledge; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
