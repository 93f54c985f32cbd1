import random
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from chatbot.study.desk import Desk, GoneError, OvertakenError, SilentError
from chatbot.study.records import ABANDONED, UNFINISHED, Records
from chatbot.study.reporting.report import report_on_study
from chatbot.study.status import status_table
from chatbot.study.store import Study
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


def test_a_rater_who_is_not_needed_gets_the_code_once_the_study_is_complete(left_midway):
    left_midway.study.invite(2)
    begin(left_midway, 2)
    assert [(begin(left_midway, rater), left_midway.code(rater)) for rater in (1, 3)] == [
        (None, None)
    ] * 2
    finish(left_midway, 2, ones)
    for timed_out_or_spare in (1, 3):
        assert left_midway.current(timed_out_or_spare) is None
        assert left_midway.code(timed_out_or_spare)
    left_midway.stop_waiting(4)
    assert left_midway.code(4) is None  # They never consented.


def test_coming_back_first_keeps_the_item(left_midway):
    assert left_midway.task(1, left_midway.current(1)).scores == {COHERENCE: 2}
    assert left_midway.current(2) is None


def test_a_half_answered_item_counts_only_once_it_is_finished(tmp_path):
    desk = make_desk(tmp_path, dialogues=1, systems=ONE_SYSTEM)

    def mean():
        return report_on_study(Records(desk.study)).criteria["coherence"].systems["sys-tea"].mean

    finish(desk, 1, ones)
    desk.score(2, begin(desk, 2), COHERENCE, 0)
    assert mean() == 1
    assert ratings(desk)[-1].excluded == UNFINISHED
    assert "has not finished: 1." in report_on_study(Records(desk.study)).notes[0]
    finish(desk, 2, lambda task, question: 0)
    assert mean() == 0.5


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


@pytest.fixture
def check_failed(tmp_path):
    """A desk whose first rater has just failed the check, the check's number, and the clock."""
    clock, attention = Clock(), {"max_failures": 0, "checks": [CHECK]}
    settings = {"criteria": ["coherence"], "raters_per_item": 1, "raters": 2}
    desk = make_desk(tmp_path, clock, dialogues=1, attention=attention, **settings)
    while not is_excluded(desk):
        desk.score(1, number := begin(desk, 1), COHERENCE, 2)
    return desk, number, clock


def is_excluded(desk):
    return Records(desk.study).raters["r01"].excluded


@pytest.mark.parametrize("meanwhile", ["goes on", "reopens it", "waits"])
def test_an_exclusion_cannot_be_undone(check_failed, meanwhile):
    desk, number, clock = check_failed
    match meanwhile:
        case "goes on":
            desk.current(1)
        case "reopens it":
            desk.task(1, number)
        case "waits":
            clock.now += 61
    desk.score(1, number, COHERENCE, 0)
    assert is_excluded(desk)
    assert desk.task(1, number).scores == {COHERENCE: 0}


def test_a_study_of_the_first_schema_keeps_its_scores_and_verdicts(check_failed):
    desk, number, clock = check_failed
    before, path = ratings(desk), desk.study.database.path
    with closing(sqlite3.connect(path, autocommit=True)) as sql:
        sql.executescript(
            """DROP TABLE sources; ALTER TABLE assignments DROP correctable_until;
            ALTER TABLE assignments DROP erased;
            PRAGMA user_version = 1; PRAGMA journal_mode = WAL"""
        )
    desk = Desk(Study(path), clock=clock)
    assert ratings(desk) == before
    desk.score(1, number, COHERENCE, 0)
    assert is_excluded(desk)


def test_a_slip_that_is_put_right_at_once_excludes_nobody(check_failed):
    desk, number, _ = check_failed
    desk.score(1, number, COHERENCE, 0)
    assert not is_excluded(desk)


def test_an_excluded_rater_takes_no_item_away_from_another(check_failed):
    desk, _, clock = check_failed
    held = begin(desk, 2)
    # The excluded rater has yet to see this item, whichever order they had.
    with desk.study.database.writing() as sql:
        sql.execute("DELETE FROM assignments WHERE rater = 1 AND NOT failed")
    clock.now += 31 * 60
    assert len(finish(desk, 1, ones)) == 2
    assert desk.current(2) == held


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


@pytest.mark.parametrize("turns", [1, 2])
def test_another_message_for_a_turn_that_is_taken_is_refused(tmp_path, turns):
    desk = make_desk(tmp_path, **CHAT | {"turns": turns})
    desk.say(1, begin(desk, 1), turns, "你好")
    with pytest.raises(OvertakenError):
        desk.say(1, 1, turns, "在吗")


def test_a_message_that_is_overtaken_while_its_reply_is_written_is_refused(tmp_path):
    fast = make_desk(tmp_path, **CHAT)
    slow = Desk(fast.study, {"sys-tea": lambda _: fast.say(1, 1, 2, "你好") or "在"})
    with pytest.raises(OvertakenError):
        slow.say(1, begin(fast, 1), 2, "在吗")
    assert [turn.content for turn in fast.task(1, 1).sides[0]] == ["你好", "你好：好茶"]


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


@pytest.mark.parametrize(("limit", "more"), [(None, 1), (1, 0)])
def test_a_withdrawal_leaves_others_their_counts_and_says_why(tmp_path, limit, more):
    desk = make_desk(tmp_path, **CHAT, raters=4, items_per_rater=limit)
    finish(desk, 1, ones)
    finish(desk, 2, ones)
    begin(desk, 3)
    desk.withdraw(1)
    assert [desk.progress(rater).done for rater in (2, 3)] == [1, 0]
    assert [row[4] for row in status_table(desk.study, "").rows] == ["0", "1", "0", "0"]
    assert "erased with those raters' chats: 1." in report_on_study(Records(desk.study)).notes[1]
    for rater in (2, 3):
        with pytest.raises(GoneError, match="聊这段对话的人已退出"):
            desk.task(rater, 1)
    finish(desk, 4, ones)
    assert len(finish(desk, 2, ones)) == more
    assert desk.progress(2)[:2] == (1 + more, 1 + more)


def test_a_study_of_the_third_schema_opens_whole_and_survives_a_withdrawal(tmp_path):
    desk = make_desk(tmp_path, **CHAT)
    finish(desk, 1, ones)
    finish(desk, 2, ones)
    before, path = Records(desk.study), desk.study.database.path
    with closing(sqlite3.connect(path, autocommit=True)) as sql:
        sql.executescript("ALTER TABLE assignments DROP erased; PRAGMA user_version = 3")
    desk = Desk(Study(path))
    assert vars(Records(desk.study)) == vars(before)
    desk.withdraw(1)
    assert desk.progress(2).done == 1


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
