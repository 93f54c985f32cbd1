from random import Random

from chatbot.dialogue.wording.phrasebook import expresses, phrasing
from chatbot.retrieval.composing import compose, fact_parts
from chatbot.retrieval.index import LEAD, Index, shipped_pool
from chatbot.retrieval.slots import slots_in
from chatbot.text import has_open_bracket, repeats_a_phrase

FACT_INTENTS = ("fact", "aside", "inverse")
PATTERNS = sorted({(e.intent, pattern) for e in shipped_pool() for pattern in e.patterns})


def test_each_clause_names_its_subject_and_value_and_shows_its_predicate():
    for intent, pattern in PATTERNS:
        form, _, predicate = intent.partition(" ")
        if form in FACT_INTENTS:
            assert {"s", "o"} <= set(slots_in(pattern)) <= {"s", "p", "o"}, pattern
            shown = "{p}" in pattern or expresses(pattern, predicate) or phrasing(predicate).plain
            assert shown, (intent, pattern)


def test_no_pattern_holds_a_number_a_title_or_a_stutter():
    for intent, pattern in PATTERNS:
        assert not any(character.isdigit() or character == "《" for character in pattern), pattern
        assert not repeats_a_phrase(pattern)
        assert not has_open_bracket(pattern)
        if intent != LEAD:
            assert set(slots_in(pattern)) <= {"s", "p", "o", "name", "attributes", "text"}, pattern


def test_every_predicate_can_follow_another_without_its_subject():
    index = Index(shipped_pool())
    for entry in shipped_pool():
        form, _, predicate = entry.intent.partition(" ")
        if form == "fact":
            parts = fact_parts("甲", {"重量": "乙", predicate: "丙"})
            texts = list(compose(parts, entry.context, index, Random(0)))
            assert texts, predicate
            assert all(
                text.count("甲") == text.count("乙") == text.count("丙") == 1 for text in texts
            )
