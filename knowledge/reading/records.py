"""Facts in JSON and JSON Lines: triples, records, entities by name, and the corpora's graphs."""

import json
import re
from functools import lru_cache
from typing import Any

from knowledge.errors import InputError, Note, in_chinese
from knowledge.fact import Fact
from knowledge.reading import columns
from knowledge.reading.json_values import MAX_DEPTH, Item, Repeated, decode, too_deep
from knowledge.reading.layouts import read_rows
from knowledge.reading.naming import table_cells, tell_apart
from knowledge.reading.questions import QUESTIONS, read_answers
from knowledge.reading.rows import Reading, Row, clean
from knowledge.reading.tables import SAMPLE_ROWS
from knowledge.text import unsegment

_SURROGATE = re.compile("[\ud800-\udfff]")
# Keys that only group what is under them: a record's attributes, or a file's records.
_ATTRIBUTE_GROUPS = {"attributes", "attrs", "properties", "属性"}
_RECORD_GROUPS = {"data", "items", "records", "rows", "results", "entities", "facts", "数据"}
_BY_NAME = Note("attributes by name", "按名称分组的资料")
_TRIPLES = Note("triples", "逐条列出的知识")


def read_json(text: str, source: str) -> Reading:
    reader = _Reader(source)
    values = list(decode(text, source))
    if not values:
        raise InputError.at(source, "it is empty", "没有内容，请填写后再保存。")
    if len(values) == 1 and not _is_flat_list(values[0][1]):
        reader.read_document(values[0][1], "", 0)
    else:
        reader.read_items(values, 0)
    reading = reader.reading
    if not reading.facts:
        raise InputError.at(
            source,
            "no facts found; expected a list of [subject, predicate, object], "
            'or of records such as {"名称": "绿茶", "价格": "30元"}',
            "没有找到知识。请写成 [实体, 属性, 值] 的列表，或者带有“名称”的记录。",
        )
    if "\\ud" in text.lower():
        for fact in reading.facts:
            if any(map(_SURROGATE.search, fact)):
                raise InputError.at(
                    source,
                    f"half of a \\u surrogate pair in {tuple(fact)!r:.80}",
                    f"{tuple(fact)!r:.80} 里有不完整的 \\u 转义字符，请删掉或补全。",
                )
    reading.layout = Note(
        ", ".join(reader.layouts),
        "；".join(dict.fromkeys(layout.chinese for layout in reader.layouts)),
    )
    return reading


def _is_flat_list(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, list | dict) for item in value)


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return json.dumps(value)
    return clean(value) if isinstance(value, str) else ""


def _lines(value: Any) -> str:
    return "\n".join(map(_text, value)) if isinstance(value, list) else _text(value)


@lru_cache(maxsize=256)
def _triple_keys(keys: tuple[str, ...]) -> list[str]:
    return [keys[index] for index in columns.triple_columns(keys) or ()]


@lru_cache(maxsize=256)
def _name_key(keys: tuple[str, ...]) -> str | None:
    """The key that by its label holds a record's name."""
    key = keys[columns.name_column(keys, [])] if keys else ""
    return key if columns.is_name_label(key) else None


def _own_name(record: dict[str, Any]) -> str:
    key = _name_key(tuple(record))
    return _text(record[key]) if key else ""


def _is_dialogue(record: dict[str, Any]) -> bool:
    return isinstance(record.get("knowledge", record.get("messages")), list) and (
        "goal" in record or "messages" in record
    )


class _Reader:
    def __init__(self, source: str) -> None:
        self.reading = Reading(source, Note("", ""))
        self.layouts: dict[Note, None] = {}

    def read_document(self, value: Any, where: str, depth: int) -> None:
        """A list of items, one item, or an object whose keys are names or mere wrappers."""
        self._check_depth(where, depth)
        if isinstance(value, list):
            numbered = enumerate(value, 1)
            self.read_items([(f"{where} item {n}".strip(), item) for n, item in numbered], depth)
        elif not isinstance(value, dict):
            self._skip(where)
        elif _is_dialogue(value) or _triple_keys(tuple(value)) or self._is_one_record(value):
            self.read_items([(where or "row 1", value)], depth)
        else:
            for key, inner in value.items():
                for part in inner if isinstance(inner, Repeated) else [inner]:
                    self._read_under_key(key, part, f"{where} {key}".strip(), depth + 1)

    def _is_one_record(self, record: dict[str, Any]) -> bool:
        """Unlike {"title": …, "data": [records]}, where the title is the file's own."""
        groups = (value for key, value in record.items() if key.lower() in _RECORD_GROUPS)
        wraps = any(isinstance(value, list | dict) and not _is_flat_list(value) for value in groups)
        return bool(_own_name(record)) and not wraps

    def _read_under_key(self, key: str, value: Any, where: str, depth: int) -> None:
        if isinstance(value, dict) and key and not _is_wrapper(key):
            is_id = bool(_own_name(value)) and bool(re.fullmatch(r"[A-Za-z_-]{0,8}\d+", key))
            if not is_id and not all(isinstance(inner, dict) for inner in value.values()):
                self.layouts[_BY_NAME] = None
                self._add_attributes(key, value, where, depth)
                return
        if isinstance(value, list) and value and all(map(_is_pair, value)) and not _is_wrapper(key):
            self.layouts[_BY_NAME] = None
            for predicate, inner in value:
                self._add(key, _text(predicate), inner, where, depth)
        elif _is_flat_list(value):
            self._skip(where)
        else:
            self.read_document(value, where, depth)

    def read_items(self, items: list[Item], depth: int) -> None:
        if self._read_as_table(items):
            return
        records = []
        for where, item in items:
            if isinstance(item, list) and len(item) == 3 and isinstance(item[0], str):
                self.layouts[_TRIPLES] = None
                self._add_triple(item, where, depth)
            elif isinstance(item, list) and not (item and _is_flat_list(item)):
                self.read_document(item, where, depth + 1)
            elif not isinstance(item, dict):
                raise self._refusal(
                    where,
                    "expected [subject, predicate, object] or a record",
                    "格式不对，请写成 [实体, 属性, 值] 或一条记录。",
                )
            elif _is_dialogue(item):
                self._read_dialogue(item, where)
            elif keys := _triple_keys(tuple(item)):
                self.layouts[_TRIPLES] = None
                self._add_triple([item[key] for key in keys], where, depth)
            elif missing := columns.lacks_triple_label(list(item)):
                raise self._refusal(
                    where, f"the {missing} is missing", f"缺少“{missing}”，请补上。"
                )
            elif item and all(isinstance(inner, dict) for inner in item.values()):
                self.read_document(item, where, depth + 1)
            elif item:
                records.append((where, item))
        if records:
            self._read_records(records, depth)

    def _read_as_table(self, items: list[Item]) -> bool:
        """Read lists under a first list of labels, as a spreadsheet exports them."""
        if len(items) < 2 or not all(_is_flat_list(item) for _, item in items):
            return False
        labels = list(map(_text, items[0][1]))
        # Three cells are a triple unless the first, which would be its subject, is a label.
        is_wide = any(map(columns.is_name_label, labels[:1] if len(labels) == 3 else labels))
        if not (is_wide or columns.triple_columns(labels)):
            return False
        rows = (Row(n, list(map(_text, item))) for n, (_, item) in enumerate(items, 1))
        table = read_rows((row for row in rows if any(row.cells)), self.reading.source)
        self.layouts[table.layout] = None
        self.reading.facts += table.facts
        self.reading.skipped += table.skipped
        self.reading.doubts += table.doubts
        return True

    def _read_records(self, records: list[Item], depth: int) -> None:
        head = [record for _, record in records[:SAMPLE_ROWS]]
        keys = list(dict.fromkeys(key for record in head for key in record if _text(record[key])))
        if not keys:
            raise self._refusal(
                records[0][0], "the record has no name", "记录没有名称，请加上“名称”。"
            )
        labels = list(dict.fromkeys(key for _, record in records for key in record))
        if columns.question_columns(labels):
            self.layouts[QUESTIONS] = None
            rows = ((where, [_lines(r.get(key)) for key in labels]) for where, r in records)
            read_answers(self.reading, labels, rows)
            return
        sample = [[_text(record.get(key)) for key in keys] for record in head]
        usual = keys[columns.name_column(keys, sample)]
        self.layouts[Note("records", "记录，每条介绍一项")] = None
        self.reading.name_column = usual
        names, rests = [], []
        for where, record in records:
            key = usual if usual in record else _name_key(tuple(record))
            if not (key is not None and (name := _text(record[key]))):
                raise self._refusal(
                    where, f"the record has no name ({usual})", f"记录没有名称，请填上“{usual}”。"
                )
            rest = {k: v for k, v in record.items() if k != key and not columns.is_row_number(k)}
            names.append(name)
            rests.append(rest)
        subjects = tell_apart(names, [{k: _text(v) for k, v in rest.items()} for rest in rests])
        outer, own, nested = self.reading.facts, [], []
        for subject, rest, (where, _) in zip(subjects, rests, records, strict=True):
            facts = self.reading.facts = []
            self._add_attributes(subject, rest, where, depth)
            own.append([(f.predicate, f.object) for f in facts if f.subject == subject])
            nested += [fact for fact in facts if fact.subject != subject]
        # Each list of records is a table of its own.
        path = records[0][0].rpartition("item ")[0]
        source = f"{self.reading.source}, {path}".rstrip(", ")
        shown = dict.fromkeys([usual, *(label for record in own for label, _ in record)])
        outer += [*table_cells(source, list(shown), usual, names, own), *nested]
        self.reading.facts = outer

    def _read_dialogue(self, dialogue: dict[str, Any], where: str) -> None:
        try:
            if "goal" in dialogue:
                self.layouts[Note("DuConv dialogues", "附带知识的对话")] = None
                stated = [*dialogue["goal"][1:], *dialogue["knowledge"]]
                triples = [(unsegment(s), unsegment(p), unsegment(o)) for s, p, o in stated]
            else:
                self.layouts[Note("KdConv dialogues", "附带知识的对话")] = None
                used = (attr for turn in dialogue["messages"] for attr in turn.get("attrs", ()))
                triples = [(attr["name"], attr["attrname"], attr["attrvalue"]) for attr in used]
        except AttributeError, KeyError, TypeError, ValueError:
            raise self._refusal(
                where,
                "the dialogue's facts are not triples",
                "对话里的知识不是三元组，请写成 [实体, 属性, 值]。",
            ) from None
        for triple in triples:
            self._add_triple(list(triple), where, 0)

    def _add_triple(self, triple: list[Any], where: str, depth: int) -> None:
        subject, predicate = _text(triple[0]), _text(triple[1])
        if not (subject and predicate):
            raise self._refusal(
                where,
                f"the {'predicate' if subject else 'subject'} is empty",
                f"{'属性' if subject else '实体'}是空的，请填上。",
            )
        self._add(subject, predicate, triple[2], where, depth)

    def _add_attributes(self, subject: str, record: dict[str, Any], where: str, depth: int) -> None:
        for key, value in record.items():
            if _is_wrapper(key) and isinstance(value, dict):
                self._check_depth(where, depth)
                self._add_attributes(subject, value, where, depth + 1)
            elif key:
                self._add(subject, key, value, where, depth)

    def _add(self, subject: str, predicate: str, value: Any, where: str, depth: int) -> None:
        self._check_depth(where, depth)
        if isinstance(value, list):
            for item in value:
                self._add(subject, predicate, item, where, depth + 1)
        elif not isinstance(value, dict):
            if text := _text(value):
                self.reading.facts.append(Fact(subject, predicate, text))
        elif name := _own_name(value):  # a subject of its own, such as a film's director
            self.reading.facts.append(Fact(subject, predicate, name))
            rest = {key: inner for key, inner in value.items() if inner != name}
            self._add_attributes(name, rest, where, depth + 1)
        else:
            for key, inner in value.items():
                self._add(subject, f"{predicate}（{key}）", inner, where, depth + 1)

    def _check_depth(self, where: str, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise too_deep(f"{self.reading.source}, {where:.40}")

    def _skip(self, where: str) -> None:
        parted = re.sub(r"\b((?:row|item) \d+) ", r"\1, ", where)  # a key may follow a number
        place = Note(where, in_chinese(parted).replace(", ", "，"))
        chinese = "看不出说的是哪一项。如需使用，请写进带有名称的记录里。"
        self.reading.skipped.append(Note.at(place, "not about any subject", chinese))

    def _refusal(self, where: str, cause: str, chinese: str) -> InputError:
        return InputError.at(f"{self.reading.source}, {where}", cause, chinese)


def _is_wrapper(key: str) -> bool:
    return key.lower() in _ATTRIBUTE_GROUPS or key.lower() in _RECORD_GROUPS


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and bool(_text(value[0]))
