import csv
import re
from collections import Counter, defaultdict
from datetime import date
from importlib.resources import files
from itertools import groupby

import pytest

HEADER, *ROWS = csv.reader(
    (files("knowledge") / "starter.csv").read_text(encoding="utf-8").splitlines()
)
GRAPH = {}
for subject, predicate, value in ROWS:
    GRAPH.setdefault(subject, defaultdict(list))[predicate].append(value)
FILMS = {name: facts for name, facts in GRAPH.items() if facts["领域"] == ["电影"]}
PEOPLE = {name: facts for name, facts in GRAPH.items() if facts["领域"] == ["明星"]}
ROLES = {name: facts for name, facts in GRAPH.items() if facts["领域"] == ["角色"]}

# The fewest and the most rows that a subject has of each predicate.
FILM_ROWS = {
    "导演": (1, 2),
    "主演": (0, 4),
    "剧情介绍": (1, 1),
    "获奖": (0, 2),
    "类型": (1, 3),
    "氛围": (1, 2),
    "上映时间": (1, 1),
    "国家": (1, 2),
    "别名": (0, 3),
    "领域": (1, 1),
}
PERSON_ROWS = {
    "代表作": (1, 3),
    "获奖": (0, 2),
    "职业": (1, 3),
    "出生地": (0, 1),
    "毕业院校": (0, 1),
    "出生日期": (0, 1),
    "国籍": (0, 2),
    "逝世日期": (0, 1),
    "别名": (0, 3),
    "性别": (1, 1),
    "领域": (1, 1),
}
# Work on a film that neither 导演 nor 主演 records.
CREW = {"作曲家", "动作指导"}


def parse_date(text):
    match = re.fullmatch(r"(\d{4})年(?:([1-9]\d?)月([1-9]\d?)日)?", text)
    assert match, text
    return date(*(int(part or 1) for part in match.groups()))


def credited(film):
    return FILMS[film]["导演"] + FILMS[film]["主演"]


def test_size():
    assert HEADER == ["subject", "predicate", "object"]
    assert len(FILMS) + len(PEOPLE) >= 1000
    assert len(FILMS) + len(PEOPLE) + len(ROLES) == len(GRAPH)


def test_a_role_is_played_by_a_lead_of_its_film():
    assert ROLES["紫霞仙子"]["扮演者"] == ["朱茵"]
    for name, facts in ROLES.items():
        [actor] = facts["扮演者"]
        assert all(actor in FILMS[film]["主演"] for film in facts["出自"]), name


def test_each_mood_has_films_to_choose_from():
    moods = Counter(mood for facts in FILMS.values() for mood in facts["氛围"])
    assert {"轻松", "烧脑", "催泪"} <= moods.keys()
    assert min(moods.values()) >= 10


def test_no_row_is_repeated():
    assert [row for row, count in Counter(map(tuple, ROWS)).items() if count > 1] == []


def test_rows_of_a_subject_are_together():
    assert [name for name, _ in groupby(row[0] for row in ROWS)] == list(GRAPH)


def test_each_cell_is_one_bare_value():
    for row in ROWS:
        assert all(re.fullmatch(r"[^\s《》•・|/]+", cell) for cell in row), row
        assert row[1] == "剧情介绍" or "、" not in row[2], row


@pytest.mark.parametrize(
    ("entities", "limits"), [(FILMS, FILM_ROWS), (PEOPLE, PERSON_ROWS)], ids=["films", "people"]
)
def test_predicates_and_their_row_counts(entities, limits):
    for name, facts in entities.items():
        assert facts.keys() <= limits.keys(), name
        for predicate, (fewest, most) in limits.items():
            assert fewest <= len(facts[predicate]) <= most, (name, predicate)


def test_only_animation_lacks_a_cast():
    for name, facts in FILMS.items():
        assert len(facts["主演"]) >= 2 or "动画" in facts["类型"], name


def test_a_plot_is_short_and_has_no_full_stop():
    for name, facts in FILMS.items():
        assert re.fullmatch(r"[^。]{15,35}", facts["剧情介绍"][0]), name


def test_everyone_has_a_sex_for_pronouns():
    assert {facts["性别"][0] for facts in PEOPLE.values()} == {"男", "女"}


def test_an_alias_means_one_entity_and_is_not_used_in_place_of_its_name():
    aliases = [value for _, predicate, value in ROWS if predicate == "别名"]
    names = GRAPH.keys() | {value for _, predicate, value in ROWS if predicate != "别名"}
    assert len(aliases) == len(set(aliases))
    assert names.isdisjoint(aliases)


def test_dates_are_real_and_past():
    for name, predicate, value in ROWS:
        if predicate in {"上映时间", "出生日期", "逝世日期"}:
            assert date(1880, 1, 1) < parse_date(value) < date.today(), name


def test_people_are_credited_within_their_lifetimes():
    for film, facts in FILMS.items():
        released = parse_date(facts["上映时间"][0])
        for name in PEOPLE.keys() & credited(film):
            assert all(parse_date(day) < released for day in PEOPLE[name]["出生日期"]), (film, name)
            # A film may come out after the death of one who made it.
            years = (parse_date(day).year for day in PEOPLE[name]["逝世日期"])
            assert all(year + 2 >= released.year for year in years), (film, name)


def test_a_known_work_credits_its_person():
    for name, facts in PEOPLE.items():
        for film in FILMS.keys() & facts["代表作"]:
            assert name in credited(film) or CREW.intersection(facts["职业"]), (name, film)


def test_most_films_have_a_director_with_facts():
    known = [name for name, facts in FILMS.items() if PEOPLE.keys() & facts["导演"]]
    assert len(known) >= 0.75 * len(FILMS)


def test_most_films_and_people_are_joined():
    neighbours = defaultdict(set)
    for name, predicate, value in ROWS:
        if predicate in {"导演", "主演", "代表作"} and value in GRAPH:
            neighbours[name].add(value)
            neighbours[value].add(name)
    reached, frontier = set(), {"霸王别姬"}
    while frontier:
        reached |= frontier
        frontier = set().union(*(neighbours[name] for name in frontier)) - reached
    assert len(reached) >= 0.7 * (len(FILMS) + len(PEOPLE))
