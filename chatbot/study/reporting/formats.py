"""Tables for a terminal, in Markdown and in LaTeX. Names in them stay plain text."""

import re
from collections.abc import Iterable, Sequence

import rich.table
from rich import box
from rich.console import Console

from chatbot.study.reporting.tables import Table

_MARKDOWN_MARK = re.compile(r"[\\`*_\[\]<>|~$&!#@]|:(?=//)|(?<=www)\.")
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "↓": r"$\downarrow$",
    }
)
_LIGATURE = re.compile(r"([-`',])(?=\1)|[!?](?=`)")  # TeX would set -- as a dash, and !` as ¡.
_MINUS = re.compile(r"-(?=\d)")
_WIDEST = 10_000


def print_tables(tables: Iterable[Table]) -> None:
    """No cell is cut or folded, so that a figure or a link can be copied whole."""
    console = Console(markup=False, emoji=False, highlight=False, width=_WIDEST)
    for table in tables:
        columns = (
            rich.table.Column(label, justify="left" if place < table.labels else "right")
            for place, label in enumerate(table.header)
        )
        drawn = rich.table.Table(
            *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
        )
        for row in table.rows:
            drawn.add_row(*row)
        console.print(table.title, style="bold")
        console.print(drawn)
        console.print(*table.notes, "", sep="\n", style="dim")


def markdown(tables: Iterable[Table]) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN_MARK.sub(r"\\\g<0>", text)

    lines = []
    for table in tables:
        rule = ["---" if place < table.labels else "--:" for place in range(len(table.header))]
        lines += [f"## {table.title}", ""]
        lines += [
            f"| {' | '.join(map(escaped, row))} |" for row in (table.header, rule, *table.rows)
        ]
        lines += ["", *(f"{escaped(note)}\n" for note in table.notes)]
    return "\n".join(lines)


def latex(tables: Iterable[Table]) -> str:
    lines = [r"% Needs \usepackage{booktabs}, and CJKutf8, ctex or xeCJK if a name is Chinese."]
    for table in tables:
        columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
        caption = _latex_text(" ".join([f"{table.title}.", *table.notes]))
        lines += [
            r"\begin{table*}",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{caption}}}",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            _latex_row(table.header, len(table.header)),
            r"\midrule",
            *(_latex_row(row, table.labels) for row in table.rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table*}",
            "",
        ]
    return "\n".join(lines)


def _latex_text(text: str) -> str:
    return _LIGATURE.sub(r"\g<0>{}", text.translate(_LATEX))


def _latex_row(row: Sequence[str], labels: int) -> str:
    cells = [_latex_text(cell) for cell in row]
    cells[labels:] = [_MINUS.sub("$-$", cell) for cell in cells[labels:]]
    # The end of the row above would take a leading [ or * as its own argument.
    return "{}" * cells[0].startswith(("[", "*")) + " & ".join(cells) + r" \\"
