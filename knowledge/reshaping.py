"""Tables as their owner wants them read: without private columns, and named by another one."""

from collections.abc import Collection, Mapping, Sequence

from knowledge.fact import Cell, Fact, Header
from knowledge.reading.naming import table_cells


def reshaped(
    facts: Sequence[Fact], private: Collection[str], naming: Mapping[str, str]
) -> list[Fact]:
    """`naming` gives the label that names the rows, for a table's title."""
    if not (private or naming):
        return list(facts)
    tables: dict[Header, dict[int, list[tuple[str, str]]]] = {}
    others: list[Fact] = []
    for fact in facts:
        if isinstance(fact, Cell):
            rows = tables.setdefault(fact.header, {})
            rows.setdefault(fact.row, [(fact.header.naming[0], fact.name)]).append(fact[1:])
        elif fact.predicate not in private:
            others.append(fact)
    cells: list[Fact] = []
    for header, rows in tables.items():
        labels = [label for label in header.labels if label not in private]
        choices = (naming.get(header.title), header.naming[0], *labels)
        name = next((label for label in choices if label in labels), "")
        named = [row for row in rows.values() if name in dict(row)]
        # The rows are told apart anew, since a private cell may have been part of a subject.
        records = [[cell for cell in row if cell[0] not in (name, *private)] for row in named]
        # A private column stays, empty, so that no neighbour answers a question about it.
        names = [dict(row)[name] for row in named]
        cells += table_cells(header.source, header.labels, name, names, records)
    return cells + others
