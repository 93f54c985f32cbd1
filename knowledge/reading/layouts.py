"""Turning a table into facts: a long one has a fact in each row, a wide one in each cell."""

import re
from collections.abc import Iterable
from itertools import chain
from sys import intern

from knowledge.fact import Fact
from knowledge.reading import columns
from knowledge.reading.naming import table_cells
from knowledge.reading.rows import Reading, Row, placeholder
from knowledge.reading.tables import SAMPLE_ROWS, NoTableError, Table, find_table

_LONGEST_LABEL = 60
_TOTAL = re.compile(r"(?:[合总小共]\s*计|(?:grand |sub)?totals?)[:：]?", re.IGNORECASE)
_FOOTNOTE = re.compile(r"(?:备?注|说明|提示)[:：]|.{1,8}[:：]$")
_BLANK = re.compile("[-—–－/／]*")  # how people fill in a cell that has no value
_ONE_TABLE = "put each table in a sheet or file of its own"
_ADD_HEADER = "add a header: subject,predicate,object, or 名称 and a label for each attribute"


def read_tables(rows: Iterable[Row], source: str) -> list[Reading]:
    return [read_rows((row for row in rows if row.cells), source)]


def read_rows(rows: Iterable[Row], source: str) -> Reading:
    table = find_table(
        rows,
        source,
        lambda labels: bool(columns.triple_columns(labels) or columns.question_columns(labels)),
    )
    if triple := columns.triple_columns(table.header.cells):
        reading = _read_long(table, triple, has_header=True)
    elif missing := columns.lacks_triple_label(table.header.cells):
        raise table.refusal(table.header, f"the header has no column named {missing}")
    elif columns.question_columns(table.header.cells):
        reading = _read_wide(table)
    elif _is_sideways(table):
        reading = _read_sideways(table)
    elif triple := _unlabelled_triples(table):
        reading = _read_long(table, triple, has_header=False)
    else:
        reading = _read_wide(table)
    reading.skipped[:0] = [f"row {row.line}: above the table" for row in table.above]
    if not reading.facts:
        raise NoTableError(f"{source}, row {table.header.line}: no facts under this header")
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
            table.header, f"cannot tell if this is a header or a fact; {_ADD_HEADER}"
        )
    return None


def _read_long(table: Table, triple: tuple[int, int, int], has_header: bool) -> Reading:
    labels = table.header.cells
    if has_header:
        reading = Reading(table.source, "long table", table.header.line, labels[triple[0]])
        extra = (label for index, label in enumerate(labels) if label and index not in triple)
        reading.skipped += [f"column {label}: not part of a triple" for label in extra]
    else:
        reading = Reading(table.source, "triples without a header")
    first, second, third = triple
    for row in table.rows() if has_header else chain([table.header], table.rows()):
        cells = table.cells(row)
        subject, predicate, value = cells[first], cells[second], cells[third]
        if fault := placeholder(subject) or placeholder(predicate) or placeholder(value):
            reading.skipped.append(f"row {row.line}: {fault}")
        elif subject and predicate and value:
            if not labels[-1] and any(cells[max(triple) + 1 :]):
                _skip_unlabelled(reading, row, labels, cells)
            reading.facts.append(Fact(intern(subject), intern(predicate), value))
        elif subject and predicate and len(row.cells) <= third:
            raise table.refusal(row, f"{len(row.cells)} cells, but a fact needs {third + 1}")
        elif not value or not (subject or predicate):
            reading.skipped.append(f"row {row.line}: not a whole fact")
        elif _TOTAL.fullmatch(subject):
            reading.skipped.append(f"row {row.line}: a total")
        else:
            missing = "predicate" if subject else "subject"
            raise table.refusal(row, f"the {missing} is empty; write it in every row")
    return reading


def _read_wide(table: Table) -> Reading:
    labels = columns.attributes(table.header.cells)
    sample = [table.cells(row) for row in table.sample if row.cells != table.header.cells]
    name = columns.name_column(labels, sample)
    _check_header(table, name, sample)
    reading = Reading(table.source, "wide table", table.header.line, labels[name] or None)
    kept = []
    for index, label in enumerate(labels):
        if index != name and columns.is_row_number(label):
            reading.skipped.append(f"column {label}: row numbers")
        elif index != name and label:
            kept.append((index, label))
    has_gaps = any(not label for label in labels[name + 1 :])
    names, records = [], []
    previous_line = table.header.line
    for row in table.rows():
        cells = table.cells(row)
        first = next(filter(None, cells))
        record = [(label, cells[i]) for i, label in kept if not _BLANK.fullmatch(cells[i])]
        faults = [(label, fault) for label, value in record if (fault := placeholder(value))]
        reading.skipped += [f"row {row.line}, column {label}: {fault}" for label, fault in faults]
        record = [pair for pair in record if not placeholder(pair[1])] if faults else record
        values = [value for _, value in record]
        follows_gap = row.line > previous_line + 1
        if (follows_gap or cells[name] == labels[name]) and _is_header(cells[name], values):
            raise table.refusal(row, f"a second table starts here; {_ONE_TABLE}")
        if _TOTAL.fullmatch(cells[name] or first):
            reading.skipped.append(f"row {row.line}: a total")
        elif _FOOTNOTE.match(first if len(values) < 2 else cells[name] or first):
            reading.skipped.append(f"row {row.line}: a note")
        elif fault := placeholder(cells[name]):
            reading.skipped.append(f"row {row.line}: the name is {fault}")
        elif not values:
            reading.skipped.append(f"row {row.line}: no values")
        elif cells[name]:
            names.append(cells[name])
            records.append(record)
            previous_line = row.line
            if any(labels[len(row.cells) :]):
                reading.doubts.append(
                    f"row {row.line}: {len(row.cells)} cells, but the header has {len(labels)}"
                )
            if has_gaps:
                _skip_unlabelled(reading, row, labels[name + 1 :], cells[name + 1 :])
        elif len(values) == 1 or all(map(columns.is_number, values)):
            reading.skipped.append(f"row {row.line}: no name")
        else:
            raise table.refusal(row, f"the name ({labels[name]}) is empty; write it in every row")
    shown = [label for label in labels if not columns.is_row_number(label)]
    reading.facts += table_cells(table.source, shown, labels[name], names, records)
    return reading


def _is_header(name: str, values: list[str]) -> bool:
    """Whether a row holds labels, as the first of another table does."""
    labels = sum(map(columns.is_plain_attribute, values))
    return 2 * labels >= len(values) and labels >= (1 if columns.is_name_label(name) else 2)


def _is_sideways(table: Table) -> bool:
    """Whether attributes run down the first column, and each other column is a subject."""
    labels, (corner, *names) = [row.cells[0] for row in table.sample], table.header.cells
    has_names = any(map(columns.is_name_label, [corner, *labels])) or (
        len(names) > 1 and not any(map(columns.is_value_label, names))
    )
    return (
        has_names
        and 2 <= len(set(labels)) == len(labels) < SAMPLE_ROWS // 2
        and 2 * sum(map(columns.is_plain_attribute, labels)) > len(labels)
        and not any(map(columns.is_plain_attribute, names))
    )


def _read_sideways(table: Table) -> Reading:
    rows = list(table.rows())
    names = next((row for row in rows if columns.is_name_label(row.cells[0])), table.header)
    reading = Reading(table.source, "a column for each subject", names.line)
    for row in rows:
        label, *values = table.cells(row)
        if row is not names and label:
            pairs = zip(table.cells(names)[1:], values, strict=True)
            reading.facts += [
                Fact(n, label, v)
                for n, v in pairs
                if n and not (_BLANK.fullmatch(v) or placeholder(v))
            ]
    return reading


def _skip_unlabelled(reading: Reading, row: Row, labels: list[str], cells: list[str]) -> None:
    if any(cell and not label for label, cell in zip(labels, cells, strict=True)):
        reading.skipped.append(f"row {row.line}: a cell in a column with no label")


def _check_header(table: Table, name: int, sample: list[list[str]]) -> None:
    """Refuse a first row that is prose, data or two headers, which would give false facts."""
    labels = table.header.cells
    if labels[name] and labels[name] in labels[name + 2 :] and labels[name + 1] != labels[name]:
        raise table.refusal(table.header, f"{labels[name]} heads two tables; {_ONE_TABLE}")
    if columns.is_name_label(labels[name]) or columns.question_columns(labels):
        return
    if any(len(label) > _LONGEST_LABEL or re.search("[。！]", label) for label in labels):
        raise NoTableError(f"{table.source}, row {table.header.line}: prose, not a table's header")
    for index, label in enumerate(labels):
        is_year = (
            re.fullmatch(r"(?:19|20)\d\d年?", label) and sum(map(columns.is_number, labels)) > 1
        )
        recurs = any(row[index] == label for row in sample)
        if label and (recurs or (columns.is_number(label) and not is_year)):
            raise table.refusal(table.header, f"{label} is a value, not a label; {_ADD_HEADER}")
