"""A query in words, so that a reply can say what it took the question to be. Model-written."""

from collections.abc import Sequence

from chatbot.dialogue.execute import alternatives
from chatbot.dialogue.query import Bound, Condition, Form, Match, Query, Role, Verb
from chatbot.dialogue.wording.phrasebook import label_and_unit, with_unit, yes_or_no
from chatbot.dialogue.world import World
from knowledge import qualifier, spoken
from knowledge.quantities import DURATION, MASS, MONEY
from knowledge.table import Column, Table, Type

_COMPARED = {
    Role.IS_NOT: ("不是{}", "不是{}"),
    Role.BELOW: ("低于{}", "早于{}"),
    Role.AT_MOST: ("不超过{}", "不晚于{}"),
    Role.ABOVE: ("高于{}", "晚于{}"),
    Role.AT_LEAST: ("不低于{}", "不早于{}"),
    Role.AROUND: ("在{}左右", "在{}前后"),
}
_ENDS = {MONEY: ("便宜", "贵"), DURATION: ("短", "长"), MASS: ("轻", "重")}
_CREDITS = {"导演": "导演", "主演": "主演", "作者": "创作", "扮演者": "扮演"}
_ASKING = {
    Verb.LIST: "有哪些",
    Verb.MORE: "还有哪些",
    Verb.COUNT: "有几个",
    Verb.SUM: "一共多少",
    Verb.DIFF: "差多少",
    Verb.ABOUT: "的情况",
}


def is_moment(column: Column) -> bool:
    return column.type in (Type.DATE, Type.TIME)


def extreme(verb: Verb, column: Column) -> str:
    dimension = column.unit.dimension if column.unit else ""
    least, most = ("早", "晚") if is_moment(column) else _ENDS.get(dimension, ("低", "高"))
    return least if verb is Verb.MIN else most


def described(where: Sequence[Condition], table: Table, world: World) -> str:
    """产地是福建或浙江、价格不超过50元的. Empty with no conditions."""
    groups = alternatives(where)
    names = [group for group in groups if _is_name(group[0]) and group[0].role is Role.IS]
    others = [_clause(group, table, world) for group in groups if group not in names]
    named = "、".join(_value(each, world) for group in names for each in group)
    return "、".join(others) + "的" * bool(others) + named


def question(query: Query, world: World) -> str:
    if query.passage is not None:
        return world.passages.gist(query.passage)
    assert query.table
    rows = described(query.where, query.table, world)
    labels = [label for label in query.columns if label != query.table.naming[0]]
    asked = "和".join(label_and_unit(label)[0] for label in labels)
    if query.verb in (Verb.MIN, Verb.MAX) and labels:
        return f"{rows}哪个{asked}最{extreme(query.verb, query.table.columns[labels[0]])}"
    if query.verb.is_a_wish:
        return "再" * (query.verb is Verb.ANOTHER) + f"推荐一个{rows}"
    if query.verb in (Verb.LIST, Verb.MORE, Verb.COUNT) and not asked:
        return rows + _ASKING[query.verb]
    return "的".join(filter(None, [rows.removesuffix("的"), asked])) + _ASKING.get(query.verb, "")


def _is_name(condition: Condition) -> bool:
    return isinstance(condition, Match) and condition.term.is_name


def _value(condition: Condition, world: World) -> str:
    if isinstance(condition, Bound):
        return with_unit(condition.label, condition.text)
    form, label, text = condition.term
    if form is Form.LINKED:
        return f"{spoken(text)}的{label}"
    if form is Form.LINKING:
        return spoken(text)
    return world.terms.called(text) or qualifier(text) + spoken(text) if form is Form.ROW else text


def _clause(group: list[Condition], table: Table, world: World) -> str:
    first, values = group[0], "或".join(_value(each, world) for each in group)
    if isinstance(first, Bound):
        column = table.columns.get(first.label)
        form = _COMPARED.get(first.role, ("是{}", "在{}"))[bool(column and is_moment(column))]
        return label_and_unit(first.label)[0] + form.format(values)
    label, negated = first.term.label, first.role is Role.IS_NOT
    if first.term.form is Form.LINKING:
        return f"跟{values}{'无关' if negated else '有关'}"
    if first.term.is_name:
        return ("除了{}以外" if negated else "有{}").format(values)
    if not negated and (wording := yes_or_no(label, values)):
        return wording
    if not negated and (credit := _CREDITS.get(label)):
        return values + credit
    is_list = label in table.columns and table.columns[label].type in (Type.LIST, Type.LINK)
    verbs = (
        ("含", "不含")
        if first.term.form is Form.PART
        else ("有", "没有")
        if is_list
        else ("是", "不是")
    )
    return label_and_unit(label)[0] + verbs[negated] + with_unit(label, values)
