import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge import InputError, read_facts

TEA = [("绿茶", "价格", "1.10"), ("绿茶", "产地", "杭州"), ("绿茶", "产地", "苏州")]
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")

    def read(text, name="facts.json"):
        (folder / name).write_text(text, encoding="utf-8")
        return read_facts(folder / name)

    return read


@pytest.mark.parametrize(
    "text",
    [
        '[["绿茶","价格",1.10],["绿茶","产地",["杭州","苏州"]]]',
        '["绿茶","价格",1.10]\n\n["绿茶","产地","杭州"]\n["绿茶","产地","苏州"]\n',
        '[["实体","属性","值"],["绿茶","价格",1.10],["绿茶","产地","杭州"],["绿茶","产地","苏州"]]',
        '[["名称","价格","产地","产地"],["绿茶",1.10,"杭州","苏州"]]',
        '{"Subject":"绿茶","Predicate":"价格","Object":1.10}\n'
        '{"值":["杭州","苏州"],"实体":"绿茶","属性":"产地"}',
        '[{"序号":1,"价格":1.10,"名称":" 绿茶 ","产地":["杭州","苏州"],"备注":null}]',
        '{"name":"绿茶","价格":1.10,"产地":"杭州","产地":"苏州"}',
        '{"绿茶":{"价格":1.10,"产地":["杭州","苏州"]}}',
        '{"茶类":{"绿茶":{"价格":1.10,"产地":["杭州","苏州"]}}}',
        '{"title":"价目","data":[{"品种":"绿茶","价格":1.10,"产地":["杭州","苏州"]}]}',
        '{"t01":{"name":"绿茶","attributes":{"价格":1.10,"产地":["杭州","苏州"]}}}',
        '{"绿茶":[["绿茶","价格","1.10"],["绿茶","产地","杭州"],["绿茶","产地","苏州"]]}',
        '{"绿茶":[["价格",1.10],["产地","杭州"],["产地","苏州"]]}',
    ],
)
def test_every_shape_gives_the_same_facts(read, text):
    assert read(text) == TEA


def test_nested_values_keep_their_meaning(read):
    text = '[{"片名":"活着","票价":{"成人":60},"导演":{"姓名":"张艺谋","籍贯":"西安"}}]'
    assert read(text) == [
        ("活着", "票价（成人）", "60"),
        ("活着", "导演", "张艺谋"),
        ("张艺谋", "籍贯", "西安"),
    ]


def test_duconv_facts_lose_their_spaces_and_the_start_marker(read):
    line = {
        "goal": [["START", "青山 茶馆", "绿茶"], ["青山 茶馆", "招牌", "绿茶"]],
        "knowledge": [["绿茶", "英文 名", "Green Tea"]],
        "conversation": ["你 好"],
    }
    assert read(json.dumps(line), "train.txt") == [
        ("青山茶馆", "招牌", "绿茶"),
        ("绿茶", "英文名", "Green Tea"),
    ]


def test_kdconv_facts_are_those_that_messages_used(read):
    attrs = [{"name": s, "attrname": p, "attrvalue": o} for s, p, o in TEA]
    messages = [{"message": "你好"}, {"message": "请", "attrs": attrs}]
    assert read(json.dumps([{"name": "绿茶", "messages": messages}])) == TEA


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "it is empty"),
        ("{}", "no facts found"),
        ('[\n["a","b","c"],\n["d","e","f"],]\n', "row 3: not valid JSON"),
        ('[\n["a","b","c"],\n["d","e" "f"],\n["g","h","i"]]', "row 3: not valid JSON"),
        ('["a","b","c"]\n["a","b"\n["a","b","c"]', "row 2: not valid JSON"),
        ('[["a","b","c"],["a","b"]]', "item 2: expected"),
        ('{"name":"a","b":1}\n{"b":2}', "row 2: the record has no name"),
        ('[{"subject":"a","predicate":"b"}]', "item 1: the object is missing"),
        ('{"goal":[],"knowledge":[["a"]]}', "row 1: the dialogue's facts are not triples"),
        ('[["a","b","\\ud800"]]', "surrogate"),
        pytest.param("[" * 100_000, "nested deeper", id="very deep"),
        pytest.param('{"a":' * 50 + "1" + "}" * 50, "nested deeper", id="deep"),
    ],
)
def test_a_refusal_names_file_place_and_cause(read, text, cause):
    with pytest.raises(InputError, match=rf"facts\.json.*{cause}"):
        read(text)


WORDS = st.text('绿茶价格ab01.,"\\\n', min_size=1, max_size=6).map(str.strip).filter(bool)


@SEEDED
@given(st.lists(st.tuples(WORDS, WORDS, WORDS), min_size=1, max_size=5), st.booleans())
def test_records_are_read_back_from_json_and_json_lines(read, facts, escaped):
    records = [{"名称": subject, predicate: value} for subject, predicate, value in facts]
    assert read(json.dumps(records, ensure_ascii=escaped, indent=1)) == facts
    assert read("\n".join(json.dumps(r, ensure_ascii=escaped) for r in records)) == facts


KEYS = st.sampled_from(["", "name", "data", "goal", "knowledge", "messages", "属性", "值", "茶"])
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=12,
)


@SEEDED
@given(ANY_JSON)
def test_any_json_gives_whole_facts_or_a_refusal(read, value):
    try:
        facts = read(json.dumps(value))
    except InputError as error:
        assert "facts.json" in str(error)
    else:
        assert facts
        assert all(isinstance(part, str) and part for fact in facts for part in fact)
