"""The exported tables, through a real pdfLaTeX."""

import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pypdfium2

from tests.study.support import write_ratings

SYSTEMS = ["[小茶]_v1 & 50%", "*基线 $#{}~^\\input{x}", "<甲|乙>a--b``c''!`d?`e,,f"]
CRITERIA = ["礼貌_#1 & 100%", "made_up_fact"]
PAPER = r"""\documentclass{article}
\usepackage[paperwidth=40cm]{geometry}
\usepackage{booktabs,CJKutf8}
\begin{document}
\begin{CJK*}{UTF8}{gbsn}
\input{tables}
\clearpage
\end{CJK*}
\end{document}
"""


def test_the_tables_compile_and_their_names_stay_text(command):
    assert shutil.which("pdflatex"), "Run `make latex`, or install pdfLaTeX with CJK."
    rows = [
        (system, dialogue, 1, f"评分人_{rater}", criterion, (place + dialogue * rater) % 2)
        for place, system in enumerate(SYSTEMS)
        for criterion in CRITERIA
        for dialogue in range(3)
        for rater in range(2)
    ]
    command("export", "--ratings", write_ratings(Path("r.csv"), rows), "--output", "tables.tex")
    Path("paper.tex").write_text(PAPER)
    call = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper"]
    done = subprocess.run(call, capture_output=True, errors="replace", timeout=300)
    assert done.returncode == 0, done.stdout
    assert "Missing character" not in Path("paper.log").read_text(errors="replace")
    with closing(pypdfium2.PdfDocument("paper.pdf")) as pdf:
        text = "".join("".join(page.get_textpage().get_text_range().split()) for page in pdf)
    # The default font draws _ as a rule, which is no text, and has only curly quotes.
    text = text.translate(str.maketrans("‘’˜ˆ", "`'~^"))
    for name in (*SYSTEMS, *CRITERIA, "评分人_1", "Raw votes"):
        assert name.replace(" ", "").replace("_", "") in text
