import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from chatbot.study.desk import Desk, GoneError, SilentError
from chatbot.study.records import ABANDONED, Records
from knowledge import InputError
from tests.study.support import CHECK, Clock, finish, make_desk

COHERENCE = (1, "coherence")
ONE_SYSTEM = [{"name": "sys-tea", "shipped": True}]
CHAT = {"design": "chat", "turns": 2, "items": {"dialogues": [{}]}, "systems": ONE_SYSTEM}


def ones(task, question):
    return 1


def begin(desk, rater):
    desk.consent(rater)
    return desk.current(rater)


def ratings(desk):
    return Records(desk.study).ratings


def raters_of_items(desk):
    counted = {(each.item, each.rater) for each in ratings(desk) if not each.excluded}
    return Counter(item for item, _ in counted)


def test_nothing_is_given_before_consent(tmp_path):
    with pytest.raises(GoneError):
        make_desk(tmp_path).current(1)


def test_each_rater_has_an_order_of_their_own(tmp_path):
    desk = make_desk(tmp_path, dialogues=5, criteria=["coherence"])
    orders = [tuple(task.sides for task in finish(desk, rater, ones)) for rater in (1, 2, 3)]
    assert len(set(orders)) == 3
    assert {len(set(order)) for order in orders} == {10}


def test_raters_at_once_give_each_item_exactly_its_number(tmp_path):
    desk = make_desk(tmp_path, dialogues=6, raters=8, criteria=["coherence"])
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda rater: finish(desk, rater, ones), range(1, 9)))
    assert raters_of_items(desk) == dict.fromkeys(range(1, 13), 3)


def test_the_code_comes_after_the_raters_share(tmp_path):
    desk = make_desk(tmp_path, items_per_rater=3)
    begin(desk, 1)
    assert (desk.code(1), desk.progress(1).total) == (None, 3)
    assert len(finish(desk, 1, ones)) == 3
    assert desk.code(1) == Records(desk.study).raters["r01"].code != ""


def test_a_repeated_click_counts_once_and_the_last_one_stays(tmp_path):
    desk = make_desk(tmp_path)
    number = begin(desk, 1)
    for score in (2, 2, 0):
        desk.score(1, number, COHERENCE, score)
    assert [rating.score for rating in ratings(desk)] == [0]
    assert desk.current(1) == number


@pytest.mark.parametrize(
    ("rater", "key", "score"),
    [(1, COHERENCE, 3), (1, (2, "coherence"), 1), (1, (0, "humanness"), 1), (2, COHERENCE, 1)],
)
def test_only_a_score_that_was_offered_is_stored(tmp_path, rater, key, score):
    desk = make_desk(tmp_path)
    with pytest.raises(InputError):
        desk.score(rater, begin(desk, 1), key, score)
    assert ratings(desk) == []


@pytest.fixture
def left_midway(tmp_path):
    clock = Clock()
    desk = make_desk(tmp_path, clock, dialogues=1, systems=ONE_SYSTEM, raters_per_item=1, raters=2)
    desk.score(1, begin(desk, 1), COHERENCE, 2)
    assert begin(desk, 2) is None
    clock.now += 31 * 60
    return desk


def test_an_abandoned_item_goes_to_somebody_else(left_midway):
    assert len(finish(left_midway, 2, ones)) == 1
    with pytest.raises(GoneError):
        left_midway.score(1, 1, COHERENCE, 2)
    kept = {(each.rater, each.excluded) for each in ratings(left_midway)}
    assert kept == {("r01", ABANDONED), ("r02", "")}


def test_coming_back_first_keeps_the_item(left_midway):
    assert left_midway.task(1, left_midway.current(1)).scores == {COHERENCE: 2}
    assert left_midway.current(2) is None


def test_sides_are_shuffled_and_scores_follow_the_system(tmp_path):
    desk = make_desk(tmp_path, dialogues=4, design="compare", raters_per_item=2)
    for rater in (1, 2):
        tasks = finish(desk, rater, lambda task, _: 1 if "茶" in task.sides[0][0].content else -1)
        shown = desk.task(rater, 1).scores[COHERENCE]
        assert (shown == 1) == ("茶" in tasks[0].sides[0][0].content)
    assert {(each.system, each.score) for each in ratings(desk)} == {("sys-tea", 1)}
    assert len({(each.item, each.shown_first) for each in ratings(desk)}) == 8


def test_an_excluded_raters_places_go_to_a_new_one(tmp_path):
    desk = make_desk(tmp_path, raters_per_item=1, attention={"max_failures": 0, "checks": [CHECK]})
    assert len(finish(desk, 1, ones)) == 5
    assert raters_of_items(desk) == {}
    desk.study.invite(1)
    finish(desk, 2, lambda task, question: 0)
    assert raters_of_items(desk) == dict.fromkeys(range(1, 5), 1)


def test_a_finished_chat_goes_to_the_other_raters(tmp_path):
    desk = make_desk(tmp_path, **CHAT)
    number = begin(desk, 1)
    with pytest.raises(InputError):
        desk.score(1, number, (0, "humanness"), 1)
    assert begin(desk, 2) is None
    assert (desk.progress(2).awaited, desk.code(2)) == (1, None)
    (own,), (other,) = finish(desk, 1, ones), finish(desk, 2, ones)
    said = ["1号的话2", "1号的话2：好茶", "1号的话1", "1号的话1：好茶"]
    assert [turn.content for turn in other.sides[0]] == said
    assert own.sides == other.sides


def test_a_message_sent_twice_is_said_once(tmp_path):
    desk = make_desk(tmp_path, **CHAT)
    number = begin(desk, 1)
    desk.say(1, number, 2, "你好")
    desk.say(1, number, 2, "你好")
    assert desk.task(1, number).messages_left == 1


def test_a_system_that_fails_costs_no_turn(tmp_path):
    desk = Desk(make_desk(tmp_path, **CHAT).study, {"sys-tea": lambda dialogue: 1 / 0})
    with pytest.raises(SilentError, match="sys-tea"):
        desk.say(1, begin(desk, 1), 2, "你好")
    assert desk.task(1, 1).sides == ((),)


def test_withdrawing_erases_scores_and_words_from_the_disk(tmp_path):
    desk = make_desk(tmp_path, **CHAT)

    def on_disk():
        return any("1号的话".encode() in file.read_bytes() for file in tmp_path.glob("tea.*"))

    finish(desk, 1, ones)
    finish(desk, 2, ones)
    assert on_disk()
    desk.withdraw(1)
    assert not on_disk()
    assert ratings(desk) == []
    assert finish(desk, 3, ones)[0].sides[0][0].content == "3号的话2"


@pytest.mark.parametrize("design", ["rate", "chat", "compare"])
@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_events_overfills_an_item_or_leaves_it_short(tmp_path, design, seed):
    generator, clock = random.Random(seed), Clock()
    settings = {"design": design, "turns": 1, "raters_per_item": 2, "raters": 4}
    desk = make_desk(tmp_path, clock, criteria=["coherence", "informativeness"], **settings)
    for _ in range(40):
        clock.now += generator.choice([1, 1, 1, 2000])
        rater = generator.randint(1, 4)
        if number := begin(desk, rater):
            task = desk.task(rater, number)
            if task.messages_left:
                desk.say(rater, number, task.messages_left, "你好")
            else:
                desk.score(rater, number, generator.choice(task.questions).key, 1)
        assert max(raters_of_items(desk).values(), default=0) <= 2
    for rater in [1, 2, 3, 4] * 2:
        finish(desk, rater, ones)
    assert list(raters_of_items(desk).values()) == [2] * desk.study.size
