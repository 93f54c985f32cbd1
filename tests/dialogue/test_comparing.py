import pytest

from chatbot.dialogue.comparing import comparison, denied_comparison
from chatbot.dialogue.query import Role


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("座位超过_个的", Role.ABOVE),
        ("别超过_", Role.AT_MOST),
        ("不低于_的", Role.AT_LEAST),
        ("不到_的", Role.BELOW),
        ("_钱以内", Role.AT_MOST),
        ("_及以上", Role.AT_LEAST),
        ("_前发车", Role.BELOW),
        ("_前后", Role.AROUND),
        ("_以后", Role.ABOVE),
        ("_后面那个", None),
        ("来_草莓", None),
    ],
)
def test_the_words_beside_a_number_give_its_comparison(text, role):
    assert comparison(*text.split("_")) is role


@pytest.mark.parametrize(
    ("message", "role"),
    [("有没有不那么老的", Role.ABOVE), ("别太贵", Role.BELOW), ("有没有老一点的", None)],
)
def test_a_denied_adjective_asks_for_its_opposite(message, role):
    assert denied_comparison(message) is role
