"""A report as one HTML file that needs nothing else."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from chatbot.study.reporting.plots import plots
from chatbot.study.reporting.report import Report
from chatbot.study.reporting.tables import report_tables

_templates = Environment(
    loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
)


def report_page(report: Report) -> str:
    pictures = plots(report.criteria)
    images = {caption: b64encode(svg.encode()).decode() for caption, svg in pictures.items()}
    template = _templates.get_template("page.html")
    return template.render(title=report.name, tables=report_tables(report), images=images)
