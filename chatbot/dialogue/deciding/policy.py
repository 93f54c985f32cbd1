"""Choosing the reply's act. The user's questions come first, and our own agenda last."""

import re
from dataclasses import replace

from chatbot.dialogue.deciding import doubts, leading, quoting, scales, sentences, social
from chatbot.dialogue.deciding.answering import Answerer
from chatbot.dialogue.deciding.recommending import recommend
from chatbot.dialogue.deciding.selection import relations
from chatbot.dialogue.kinds import IDENTITY, kind_with
from chatbot.dialogue.phrasebook import expresses, is_description
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.tracking import cues
from chatbot.dialogue.tracking.content import content_runs, names_a_thing
from chatbot.dialogue.tracking.message import Message, subject_places
from chatbot.dialogue.tracking.phrases import Name, Phrase
from chatbot.dialogue.tracking.references import at_hand, resolve
from chatbot.dialogue.tracking.state import State
from chatbot.dialogue.world import MATCHED, RELATED, SURE, World
from chatbot.models.matcher import ENTITY
from knowledge import fold

_MOST_QUESTIONS = 4
_MOST_WORDS_TRIED = 4
_NEARBY = re.compile("周边|附近|周围|旁边|边上")
_BARE_ATTRIBUTE = re.compile(rf"(?:{ENTITY}的?)?[\w ]{{1,10}}[。!]*")
_NO_SEARCH_TERM = re.compile("[我你是很真太好挺了不]|^有")
_BARE_CONDITION = re.compile(rf"最\w+的\w{{0,3}}\W*$|(?:{scales.BOUND.pattern})的")
_ASKS_FOR_A_NAME = re.compile("谁|哪一?[部个位]|什么|啥|名字|说")
_ORDERS = re.compile(rf"(?:{cues.CLASSIFIER}|[点下]){ENTITY}[吧呗]?\W*$")
_SAMPLED = 200
_HINTED = 3


def decide(message: Message, state: State, world: World, bot_name: str) -> Plan:
    """`state` already holds the message."""
    plan = _from_triples(message, state, world, bot_name)
    return quoting.instead_of(plan, message, state, world, world.finder) if world.finder else plan


def _from_triples(message: Message, state: State, world: World, bot_name: str) -> Plan:
    named = [name for phrase in message.phrases for name in phrase.names if name.written]
    polite = social.small_talk(message.text, bot_name, world)
    asks = [
        q for q in message.questions if q.names or not social.small_talk(q.text, bot_name, world)
    ]
    if polite and not asks and not message.wish and not any(name.entities for name in named):
        leads_on = state.goal and state.goal.topic not in state.visited
        opening = cues.GREETING.search(message.text) or "谢" in message.text
        if leads_on and opening and not social.FAREWELL.search(message.text):
            return leading.carry_on(state, world)
        return polite
    if leading.is_briefed(state):
        return _within_brief(asks, message, state, world)
    return (
        _grant(message, state, world)
        or _answer(asks, message, state, world)
        or _respond(message, named, state, world, bot_name)
    )


def _within_brief(asks: list[Phrase], message: Message, state: State, world: World) -> Plan:
    """Both topics are set, so whatever is asked, the talk stays with them."""
    onward = leading.carry_on(state, world)
    # 谁啊 and 哪一部 ask for the name that we have only hinted at.
    if state.topic not in state.visited:
        return onward
    asks = [
        q
        for q in asks
        if content_runs(q.text)
        or relations(q.text, world.store.about(state.topic or ""))
        or not _ASKS_FOR_A_NAME.search(q.text)
    ]
    # People's own turns hint and wander, so only a plain question is taken from the generator.
    answer = _answer(asks, message, state, world) if asks else None
    if answer is None:
        return onward
    question = asks[-1].text
    if answer.act == "unknown" and cues.WH.search(question) and _names_an_attribute(question):
        if not world.attribute(question, world.store.facts, RELATED):
            return replace(onward, act="unknown", preface="这个我不知道。")
    elif answer.act == "answer" and any(
        expresses(question, fact.predicate) or fold(fact.object) in question
        for fact in answer.facts
    ):
        return answer
    return onward


def _names_an_attribute(question: str) -> bool:
    return any(kind_with(question[start:]) for start in range(len(question)))


def _grant(message: Message, state: State, world: World) -> Plan | None:
    wish = message.wish
    if wish is None:
        return None
    answerer = Answerer(state, world)
    # 推荐菜 may be an attribute, and 附近有什么推荐的 asks for one.
    own = [f.predicate for g in at_hand(state, world) for e in g for f in world.store.about(e)]
    asks_own = _NEARBY.search(message.text) or any(
        cues.RECOMMEND.search(predicate) and fold(predicate) in wish.text for predicate in own
    )
    ordered = [e for name in wish.names if len(name.entities) == 1 for e in name.entities]
    if len(ordered) == 1 and _ORDERS.search(wish.text) and not world.store.pointing_to(ordered[0]):
        return leading.introduce(ordered[0], "answer", state, world)
    plan = None if asks_own else recommend(wish, state, world)
    if plan is None and (asks_own or not re.search(f"一{cues.CLASSIFIER}", wish.text)):
        return (
            _answer_one(wish, state, world) or answerer.direct(wish) or doubts.nothing_fits(world)
        )
    return plan or doubts.nothing_fits(world)


def _answer(asks: list[Phrase], message: Message, state: State, world: World) -> Plan | None:
    if message.wants_more:
        last = state.last_question
        plan = Answerer(state, world, more=True).answer(last) if last else None
        fresh = plan and plan.act == "answer" and not state.said.issuperset(plan.facts)
        return plan if fresh else leading.carry_on(state, world)
    plans = [
        plan for phrase in message.statements if (plan := Answerer(state, world).correct(phrase))
    ]
    # 天坛门票 is a question, as people type it into a search box.
    if not asks and not plans and len(message.statements) == 1:
        only = message.statements[0]
        bare = _BARE_ATTRIBUTE.fullmatch(only.text) and not _NO_SEARCH_TERM.search(only.text)
        terms = (run for run in content_runs(only.text) if only.names or names_a_thing(run))
        if (bare and any(terms)) or _BARE_CONDITION.search(only.text):
            return Answerer(state, world).answer(only)
    for phrase in asks[-_MOST_QUESTIONS:]:
        if plans and plans[-1].facts:  # 导演是谁？他是哪里人？
            answered = [(e,) for fact in plans[-1].facts[:1] for e in world.store.entities_in(fact)]
            later = replace(state, focus=(*state.focus[:1], *answered, *state.focus[1:]))
            phrase = resolve(phrase, later, world)
        if plan := _answer_one(phrase, state, world):
            plans.append(plan)
    if any(plan.facts for plan in plans):
        plans = [
            p if p.facts or p.act != "unknown" else Plan("unknown", ("你问的另一项我不知道。",))
            for p in plans
        ]
    elif plans:
        return plans[-1]
    return sentences.joined(plans) if plans else None


def _answer_one(phrase: Phrase, state: State, world: World) -> Plan | None:
    """None where the question asks for no fact: 是吗, 你看过吗."""
    subjects = [phrase.names[place].entities for place in subject_places(phrase)]
    subject = subjects[0] if subjects else next(state.in_focus(), ())
    if not phrase.names and re.match(rf"第.{cues.CLASSIFIER}[的是有在呢]", phrase.text):
        return doubts.about_whom()  # there is no list to count in
    if cues.OPENER.search(phrase.text) and not cues.WH.search(phrase.text):
        return None
    content = [
        run
        for run in content_runs(cues.OPINION.sub(" ", phrase.text))
        if len(run) > 1 or cues.QUESTION.search(phrase.text)
    ]
    defines = cues.DEFINE.search(phrase.text)
    pointed = subjects and re.search("什么|啥|怎么(?!样)|哪", phrase.text) and not defines
    pointed = pointed and not cues.OPINION.search(phrase.text)
    factual = bool(content or pointed or cues.NEEDS_NO_CONTENT.search(phrase.text))
    if not factual and len(phrase.names) < 2:
        if defines and len(subject) == 1:
            classed = world.kind(subject[0]) in IDENTITY or "介绍" in phrase.text
            defined = None if classed else Answerer(state, world).direct(phrase)
            return defined or leading.introduce(subject[0], "answer", state, world)
        if not re.search(f"[哪几谁]|什么|啥|^有(?:没有)?{ENTITY}的", phrase.text):
            return None
    if plan := Answerer(state, world).answer(phrase):
        return plan
    if not factual and not (phrase.names and re.search(r"哪些|有(?:什么|啥)", phrase.text)):
        return None
    if cues.OPINION.search(phrase.text) and not cues.WH.search(phrase.text) and subject:
        return None
    if subject:
        return doubts.unknown_attribute(subject[0], state, world)
    if not phrase.names and (plan := _about_an_everyday_word(phrase.text, world)):
        return plan
    nobody = not state.focus and not subjects
    pointing = cues.PRONOUN.search(phrase.text)
    if nobody and (pointing or world.attribute(phrase.text, world.store.facts[:_SAMPLED])):
        return doubts.about_whom()
    return doubts.unknown_entity(world)


def _about_an_everyday_word(text: str, world: World) -> Plan | None:
    """里程用英文怎么说: a common word is a name if the rest surely asks for one of its facts."""
    for name in world.store.find_names(text)[:_MOST_WORDS_TRIED]:
        if len(name.entities) != 1 or text[name.start : name.end] in world.store.predicates:
            continue
        question = text[: name.start] + ENTITY + text[name.end :]
        if attribute := world.attribute(question, world.store.about(name.entities[0]), SURE):
            return sentences.stating("answer", attribute.facts, world)
    return None


def _respond(
    message: Message, named: list[Name], state: State, world: World, bot_name: str
) -> Plan:
    """React to a message that asks for no fact."""
    if cues.NEW_TOPIC.search(message.text) and not any(name.entities for name in named):
        return leading.move_on(state, world, far=True)
    if named and len(named[-1].entities) > 1:
        return doubts.which(named[-1].entities, state, world)
    if named and not any(name.entities for name in named):
        if known := world.store.pointing_to(named[-1].typed.strip("《》"))[:3]:
            return sentences.stating("answer", known, world, ["我只知道，"])
        return doubts.unknown_entity(world)
    if state.goal and state.goal.topic not in state.visited:
        return leading.carry_on(state, world)
    if plan := _suiting_tastes(message, state, world) or _hinted(message, state, world):
        return plan
    referred = named or any(phrase.names for phrase in message.questions)
    if referred and state.topic:
        return leading.introduce(state.topic, "chat", state, world)
    if _is_off_topic(message, state, world):
        return social.out_of_depth(bot_name, world)
    return leading.carry_on(state, world)


def _suiting_tastes(message: Message, state: State, world: World) -> Plan | None:
    """Something else to try, after 我不喜欢这部 or 我喜欢喜剧."""
    if not any(cues.DISLIKE.search(p.text) or cues.LIKE.search(p.text) for p in message.statements):
        return None
    of_a_sort = not any(phrase.names for phrase in message.phrases) and any(
        found.value in state.liked | state.disliked and len(world.store.with_value(found.value)) > 1
        for found in world.store.find_values(message.text)
    )
    if of_a_sort or state.topic in state.disliked:
        return recommend(Phrase("换一个"), state, world)
    return None


def _hinted(message: Message, state: State, world: World) -> Plan | None:
    """The fact that a remark such as 他一定得过很多奖 comes near to asking for."""
    if state.topic is None or not message.phrases:
        return None
    phrase = message.phrases[-1]
    if cues.OPENER.search(phrase.text):
        return None
    if not content_runs(phrase.text) and not cues.WH.search(phrase.text):
        return None
    places = subject_places(phrase)
    fresh = leading.fresh_facts(state.topic, state, world)
    sure = MATCHED if _is_off_topic(message, state, world) else RELATED
    near = world.attribute(phrase.about(places[0] if places else None), fresh, sure)
    if near is None or is_description(near.facts[0].predicate):
        return None
    return sentences.stating("chat", near.facts[:_HINTED], world)


def _is_off_topic(message: Message, state: State, world: World) -> bool:
    if any(phrase.names for phrase in message.phrases) or cues.OPINION.search(message.text):
        return False
    runs = (run for phrase in message.phrases for run in content_runs(phrase.text))
    nouns = [run for run in runs if len(run) > 1 and names_a_thing(run)]
    known = fold("".join(f.predicate + f.object for f in world.store.about(state.topic or "")))
    return bool(nouns) and not any(noun in known for noun in nouns)
