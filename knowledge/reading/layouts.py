"""Turning a table into facts: a long one has a fact in each row, a wide one in each cell."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from sys import intern

from knowledge.errors import InputError, Note, in_chinese
from knowledge.fact import Fact
from knowledge.reading import columns
from knowledge.reading.groups import fill_down, with_headings
from knowledge.reading.naming import table_cells
from knowledge.reading.questions import QUESTIONS, read_answers
from knowledge.reading.rows import Reading, Row, column, has_value, placeholder
from knowledge.reading.sideways import is_sideways, turned
from knowledge.reading.splitting import caption, first_labels, split_tables
from knowledge.reading.tables import SAMPLE_ROWS, NoTableError, Table, find_table

_LONGEST_LABEL = 60
_LONGEST_SCRAP = 3  # rows beside or between tables that may be mere remarks
_ONE_TABLE = "put each table in a sheet or file of its own"
_ONE_TABLE_CHINESE = "请把每个表格放进单独的工作表或文件。"
_ADD_HEADER = "add a header: subject,predicate,object, or 名称 and a label for each attribute"
_ADD_HEADER_CHINESE = "请加一行表头：“名称”和各列的名字，或者“实体,属性,值”。"
_RETYPE = "请改成文字或数字。"
_TOTAL = "a total", "是合计，不用读取。"


def read_tables(rows: Iterable[Row], source: str) -> list[Reading]:
    """A reading for each table among a sheet's rows. A row without cells marks a gap."""
    rest = iter(rows)
    head = list(islice(rest, SAMPLE_ROWS))
    if _names_triple(first_labels(head)):  # a graph may be huge, so it is streamed
        return [read_rows(chain(head, rest), source)]
    tables = split_tables([*head, *rest])
    if len(tables) == 1:
        return [read_rows(tables[0], source)]
    readings, captions = [], Counter[str]()
    for table in tables:
        captions[name := caption(table)] += 1
        place = f"{source}, {name} {captions[name]}".removesuffix(" 1")
        try:
            readings.append(read_rows(table, place))
        except InputError as error:
            is_scrap = sum(bool(row.cells) for row in table) <= _LONGEST_SCRAP
            is_last_hope = table is tables[-1] and not any(r.facts for r in readings)
            if is_last_hope or not (is_scrap or isinstance(error, NoTableError)):
                raise
            readings.append(Reading.unread(place, error))
    return readings


def _names_triple(labels: Sequence[str]) -> bool:
    return bool(columns.triple_columns(labels))


def read_rows(rows: Iterable[Row], source: str) -> Reading:
    """The facts of one table, whatever its layout."""
    table = find_table(
        rows, source, lambda labels: _names_triple(labels) or bool(columns.question_columns(labels))
    )
    labels = table.header.cells
    if columns.question_columns(labels):
        reading = Reading(source, QUESTIONS, table.header.line)
        read_answers(reading, labels, ((table.place(r), table.cells(r)) for r in table.rows()))
    elif triple := columns.triple_columns(labels):
        reading = _read_long(table, triple, has_header=True)
    elif missing := columns.lacks_triple_label(labels):
        raise table.refusal(
            table.header,
            f"the header has no column named {missing}",
            f"表头缺少“{missing}”一列，请补上。",
        )
    elif is_sideways(table):
        upright, remarks = turned(table)
        reading = _read_wide(upright)
        reading.skipped += [
            Note.at(
                column(label),
                "about no one subject",
                "看不出说的是哪一项。如需使用，请写到对应名称的下面。",
            )
            for label in remarks
        ]
    elif triple := _unlabelled_triples(table):
        reading = _read_long(table, triple, has_header=False)
    else:
        reading = _read_wide(with_headings(table))
    reading.skipped[:0] = [
        Note.at(
            f"row {row.line}",
            "above the table",
            "在表头上方，当作标题或说明。如需使用，请写进表格。",
        )
        for row in table.above
    ]
    if not reading.facts:
        raise NoTableError.at(
            f"{source}, row {table.header.line}",
            "no facts under this header",
            "表头下面没有可用的内容，请填写后再保存。",
        )
    return reading


def _unlabelled_triples(table: Table) -> tuple[int, int, int] | None:
    """The three columns, if the supposed header is itself a triple like the rows under it."""
    first = table.header.cells
    used = [index for index, cell in enumerate(first) if cell]
    if len(used) != 3:
        return None
    subject, predicate, value = used
    rows = [table.cells(row) for row in table.sample if row.cells != first]
    predicates = [row[predicate] for row in rows if row[predicate]]
    if any(map(columns.is_number, [first[predicate], *predicates])):
        return None
    if columns.is_name_label(first[subject]) or columns.is_row_number(first[subject]):
        return None
    known = [bool(columns.COMMON_ATTRIBUTE.fullmatch(name)) for name in predicates]
    first_is_known = bool(columns.COMMON_ATTRIBUTE.fullmatch(first[predicate]))
    mostly_known = 2 * sum(known) > len(known)
    if (
        any(row[subject] == first[subject] for row in rows)
        or (first_is_known and (first[predicate] in predicates or mostly_known))
        or (first_is_known and not rows and not columns.COMMON_ATTRIBUTE.fullmatch(first[value]))
    ):
        return subject, predicate, value
    if mostly_known and len(set(predicates)) > 1:
        raise table.refusal(
            table.header,
            f"cannot tell if this is a header or a fact; {_ADD_HEADER}",
            f"分不清这是表头还是数据。{_ADD_HEADER_CHINESE}",
        )
    return None


def _read_long(table: Table, triple: tuple[int, int, int], has_header: bool) -> Reading:
    labels = table.header.cells
    if has_header:
        layout = Note("long table", "表格，每行一条知识")
        reading = Reading(table.source, layout, table.header.line, labels[triple[0]])
        extra = (label for index, label in enumerate(labels) if label and index not in triple)
        reading.skipped += [
            Note.at(
                column(label),
                "not part of a triple",
                "这种表格只读名称、属性和值三列。如需使用，请另起一行来写。",
            )
            for label in extra
        ]
    else:
        layout = Note("triples without a header", "没有表头的表格，每行一条知识")
        reading = Reading(table.source, layout)
    first, second, third = triple
    for row in table.rows() if has_header else chain([table.header], table.rows()):
        cells = table.cells(row)
        subject, predicate, value = cells[first], cells[second], cells[third]
        if fault := placeholder(subject) or placeholder(predicate) or placeholder(value):
            reading.skipped.append(
                Note.at(table.place(row), fault, f"有一格是{fault.chinese}，{_RETYPE}")
            )
        elif subject and predicate and value:
            if not labels[-1] and any(cells[max(triple) + 1 :]):
                _skip_unlabelled(reading, table.place(row), labels, cells)
            reading.facts.append(Fact(intern(subject), intern(predicate), value))
        elif subject and predicate and len(row.cells) <= third:
            raise table.refusal(
                row,
                f"{len(row.cells)} cells, but a fact needs {third + 1}",
                f"只有 {len(row.cells)} 格，一条知识需要 {third + 1} 格，请补齐。",
            )
        elif not value or not (subject or predicate):
            reading.skipped.append(
                Note.at(table.place(row), "not a whole fact", "没有填完整，请补齐名称、属性和值。")
            )
        elif columns.is_total(subject):
            reading.skipped.append(Note.at(table.place(row), *_TOTAL))
        else:
            missing = "predicate" if subject else "subject"
            raise table.refusal(
                row,
                f"the {missing} is empty; write it in every row",
                f"{'属性' if subject else '实体'}是空的，请在每一行都填上。",
            )
    return reading


def _read_wide(table: Table) -> Reading:
    labels = columns.attributes(table.header.cells)
    filled = [] if table.is_turned else fill_down(table)
    sample = [table.cells(row) for row in table.sample if not table.repeats_header(row)]
    stating = [cells for cells in sample if sum(map(bool, cells)) > 1]
    name = 0 if table.is_turned else columns.name_column(labels, stating)
    if not table.is_turned:
        _check_header(table, name, sample)
    layout = (
        Note("a column for each subject", "表格，每列介绍一项")
        if table.is_turned
        else Note("wide table", "表格，每行介绍一项")
    )
    reading = Reading(table.source, layout, table.header.line, labels[name] or None)
    reading.doubts += [
        Note.at(
            column(label),
            "empty cells are filled from above",
            "空着的格子沿用了上一行的内容。如果不对，请逐格填写。",
        )
        for label in filled
    ]
    kept = []
    for index, label in enumerate(labels):
        if index != name and columns.is_row_number(label):
            reading.skipped.append(Note.at(column(label), "row numbers", "是序号，不用读取。"))
        elif index != name and label:
            kept.append((index, label))
    has_gaps = any(not label for label in labels[name + 1 :])
    names, records = [], []
    previous_line = table.header.line
    for row in table.rows():
        cells, place = table.cells(row), table.place(row)
        first = next(filter(None, cells))
        record = [(label, cells[i]) for i, label in kept if has_value(cells[i])]
        values = [value for _, value in record]
        if len(record) < len(kept):
            faults = ((label, placeholder(cells[i])) for i, label in kept)
            reading.skipped += [
                _faulty_cell(place, label, fault) for label, fault in faults if fault
            ]
        follows_gap = row.line > previous_line + 1
        if (follows_gap or cells[name] == labels[name]) and _is_header(cells[name], values):
            raise table.refusal(
                row,
                f"a second table starts here; {_ONE_TABLE}",
                f"这里开始了另一个表格，{_ONE_TABLE_CHINESE}",
            )
        if columns.is_total(cells[name] or first):
            reading.skipped.append(Note.at(place, *_TOTAL))
        elif columns.is_note(first if len(values) < 2 else cells[name] or first):
            reading.skipped.append(
                Note.at(place, "a note", "像是备注。如需使用，请写进单独的文档。")
            )
        elif fault := placeholder(cells[name]):
            reading.skipped.append(
                Note.at(place, f"the name is {fault}", f"名称是{fault.chinese}，请改成文字。")
            )
        elif not values or (len(cells) > 2 and set(cells) == {first}):
            reading.skipped.append(
                Note.at(place, "no values", "除了名称没有别的内容。如需使用，请补上。")
            )
        elif cells[name]:
            names.append(cells[name])
            records.append(record)
            previous_line = row.line
            if any(labels[len(row.cells) :]):
                reading.doubts.append(
                    Note.at(
                        place,
                        f"{len(row.cells)} cells, but the header has {len(labels)}",
                        f"只有 {len(row.cells)} 格，表头却有 {len(labels)} 格，请看是否漏填。",
                    )
                )
            if has_gaps:
                _skip_unlabelled(reading, place, labels[name + 1 :], cells[name + 1 :])
        elif table.is_turned or len(values) == 1 or all(map(columns.is_number, values)):
            reading.skipped.append(Note.at(place, "no name", "没有名称。如需使用，请填上名称。"))
        else:
            raise table.refusal(
                row,
                f"the name ({labels[name]}) is empty; write it in every row",
                f"“{labels[name] or '名称'}”是空的，请在每一行都填上。",
            )
    shown = [label for label in labels if not columns.is_row_number(label)]
    reading.facts += table_cells(table.source, shown, labels[name], names, records)
    return reading


def _is_header(name: str, values: list[str]) -> bool:
    """Whether a row holds labels, as the first of another table does."""
    labels = sum(map(columns.is_plain_attribute, values))
    return 2 * labels >= len(values) and labels >= (1 if columns.is_name_label(name) else 2)


def _faulty_cell(place: str, label: str, fault: Note) -> Note:
    cell = Note(f"{place}, {label}", f"{in_chinese(place)}的“{label}”")
    return Note.at(cell, fault, f"这一格是{fault.chinese}，{_RETYPE}")


def _skip_unlabelled(reading: Reading, place: str, labels: list[str], cells: list[str]) -> None:
    if any(cell and not label for label, cell in zip(labels, cells, strict=True)):
        reading.skipped.append(
            Note.at(place, "a cell with no label", "有一格没有对应的表头。如需使用，请补上表头。")
        )


def _check_header(table: Table, name: int, sample: list[list[str]]) -> None:
    """Refuse a first row that is prose, data or two headers, which would give false facts."""
    labels = table.header.cells
    if labels[name] and labels[name] in labels[name + 2 :] and labels[name + 1] != labels[name]:
        raise table.refusal(
            table.header,
            f"{labels[name]} heads two tables; {_ONE_TABLE}",
            f"表头里有两个“{labels[name]}”，{_ONE_TABLE_CHINESE}",
        )
    if columns.is_name_label(labels[name]):
        return
    if any(len(label) > _LONGEST_LABEL or re.search("[。！]", label) for label in labels):
        raise NoTableError.at(
            f"{table.source}, row {table.header.line}",
            "prose, not a table's header",
            "这是一段文字，不是表头。文章请另存为 .txt 或 .docx。",
        )
    for index, label in enumerate(labels):
        is_year = (
            re.fullmatch(r"(?:19|20)\d\d年?", label) and sum(map(columns.is_number, labels)) > 1
        )
        recurs = any(row[index] == label for row in sample)
        if label and (recurs or (columns.is_number(label) and not is_year)):
            raise table.refusal(
                table.header,
                f"{label} is a value, not a label; {_ADD_HEADER}",
                f"“{label}”是数据，不是列名。{_ADD_HEADER_CHINESE}",
            )
