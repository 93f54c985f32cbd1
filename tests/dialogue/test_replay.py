from functools import reduce

from hypothesis import given, settings
from hypothesis import strategies as st

from chatbot import Chatbot
from chatbot.dialogue.state import Goal, State
from chatbot.dialogue.tracker import track
from chatbot.schema import Turn

TEXTS = [
    "你好",
    "无间道的主演是谁？",
    "主演有刘德华、梁朝伟。",
    "第二个呢",
    "他是哪里人",
    "推荐一部喜剧",
    "不喜欢",
]
TURNS = st.lists(
    st.builds(Turn, st.sampled_from(["user", "assistant"]), st.sampled_from(TEXTS)), max_size=6
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(turns=TURNS, goal=st.sampled_from([None, "周星驰"]))
def test_the_state_follows_from_the_turns_whatever_was_seen_before(films, turns, goal):
    for end in range(len(turns) + 1):
        start = State(Goal(goal) if goal else None)
        plain = reduce(lambda state, turn: track(state, turn, films.world), turns[:end], start)
        assert films.conversation(goal, [turn._asdict() for turn in turns[:end]]).state == plain


def test_two_replicas_in_turn_answer_as_one_bot_does(films):
    messages = ["无间道的主演是谁？", "第二个是哪里人？", "挺厉害的", "推荐一部他的电影"]
    alone, replicas, history = films.conversation(), (Chatbot.load(), films), []
    for number, message in enumerate(messages):
        talk = replicas[number % 2].conversation(history=history)
        assert talk.send(message) == alone.send(message)
        history = talk.history
