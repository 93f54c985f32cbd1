"""A study's results in each format, for the command line and the owner's page alike."""

import io
from typing import Literal

from chatbot.study.records import Records
from chatbot.study.reporting.formats import latex, markdown
from chatbot.study.reporting.report import Report, report_on_study
from chatbot.study.reporting.tables import paper_tables
from chatbot.study.store import Study
from knowledge import InputError
lazy from chatbot.study.reporting.page import report_page  # Matplotlib is slow to import.

Suffix = Literal["csv", "jsonl", "md", "tex", "html", "json"]


def export_study(study: Study, suffix: Suffix) -> str:
    records = Records(study)
    if suffix not in ("csv", "jsonl"):
        return export_report(report_on_study(records), suffix)
    file = io.StringIO(newline="")
    (records.write_ratings if suffix == "csv" else records.write_dialogues)(file)
    return file.getvalue()


def export_report(report: Report, suffix: Suffix) -> str:
    match suffix:
        case "json":
            return report.to_json()
        case "md":
            return markdown(paper_tables(report))
        case "tex":
            return latex(paper_tables(report))
        case "html":
            return report_page(report)
    raise InputError("a file of ratings can be exported as markdown, latex, html or json")
