"""Example openers, drawn from whatever facts are loaded."""

from itertools import islice

from chatbot.dialogue.kinds import Kind
from chatbot.dialogue.leading import fresh_facts
from chatbot.dialogue.state import State
from chatbot.dialogue.wording import sentences
from chatbot.dialogue.wording.phrasebook import is_description, label_and_unit
from chatbot.dialogue.world import World
from knowledge.quantities import MONEY, measure

_RECOMMENDATIONS = {Kind.FILM: "推荐一部电影", Kind.BOOK: "推荐一本书", Kind.PLACE: "推荐一个地方"}
_SAMPLED = 200
_QUESTIONS = 2


def example_openers(world: World) -> list[str]:
    subjects = list(islice(world.store.subjects, _SAMPLED))
    if not subjects:
        asked = [answer.subject for answer in world.store.answers[:3]]
        shelf = world.store.shelf
        titles = dict.fromkeys(shelf.sentences[own.start].subject for own in shelf.documents[:3])
        return asked + [f"介绍一下{title}" for title in titles]
    questions: dict[str, str] = {}
    for subject in subjects:
        facts = fresh_facts(subject, State(), world)
        new = [f for f in facts if f.predicate not in questions and not is_description(f.predicate)]
        if new and len(questions) < _QUESTIONS:
            fact = new[0]
            people = any(world.kind(e) is Kind.PERSON for e in world.store.entities_in(fact))
            quantity = measure(fact.object)
            asking = (
                "谁" if people else "多少" if quantity and quantity.dimension == MONEY else "什么"
            )
            questions[fact.predicate] = (
                f"{sentences.name(subject, world)}的{label_and_unit(fact.predicate)[0]}是{asking}？"
            )
    return [
        *questions.values(),
        f"介绍一下{sentences.name(subjects[len(subjects) * 2 // 3], world)}",
        _RECOMMENDATIONS.get(world.kind(subjects[0]), "有什么推荐的吗？"),
    ]
