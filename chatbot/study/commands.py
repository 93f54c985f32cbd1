"""The commands of a study. Their imports are lazy, so that --help and reports start fast."""

import re
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from knowledge import InputError
lazy from chatbot.serve.study.server import address_of, claim_port, run_server
lazy from chatbot.study.desk import Desk
lazy from chatbot.study.exporting import Suffix, export_report, export_study
lazy from chatbot.study.freezing import naming
lazy from chatbot.study.records import Records
lazy from chatbot.study.reporting.formats import print_tables
lazy from chatbot.study.reporting.report import Report, report_on_file, report_on_study
lazy from chatbot.study.reporting.tables import report_tables
lazy from chatbot.study.shelf import create_study, open_study
lazy from chatbot.study.status import status_table
lazy from chatbot.study.store import OWNER, Study
lazy from chatbot.study.systems import connect

app = typer.Typer(
    help="Run a blind human evaluation, and report on it. Try: serve example",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

HOST, PORT = "127.0.0.1", 7870
Format = Literal["csv", "dialogues", "markdown", "latex", "html", "json"]
_SUFFIXES: dict[Format, Suffix] = {
    "csv": "csv",
    "dialogues": "jsonl",
    "markdown": "md",
    "latex": "tex",
    "html": "html",
    "json": "json",
}

_STUDY = typer.Argument(help="A study's TOML file or its name.")
Named = Annotated[str, _STUDY]
MaybeNamed = Annotated[str | None, _STUDY]
Ratings = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="In place of a study, a CSV file of system,dialogue,turn,rater,criterion,score.",
    ),
]
Lower = Annotated[
    list[str] | None,
    typer.Option(metavar="CRITERION", help="With --ratings: the lower score wins. Repeatable."),
]


@app.command()
def create(study: Named) -> None:
    """Ask every system for its replies, and freeze the study."""
    created = create_study(study, connect)
    _print_status(created)
    typer.echo(f"The links work while `serve {study}` runs.")


@app.command()
def serve(
    study: Named,
    host: Annotated[str, typer.Option(help="0.0.0.0 admits other machines.")] = HOST,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = PORT,
    url: Annotated[
        str | None, typer.Option(help="The address that raters' links start with, behind a proxy.")
    ] = None,
) -> None:
    """Serve the raters' pages and the owner's. A study that is new is created first."""
    if url and not re.fullmatch(r"https?://[^\s/?#]+(/[^\s?#]*)?", url):
        raise InputError(
            "--url must be like https://example.org or https://example.org/study, "
            "with no spaces, ? or #"
        )
    url = url and url.rstrip("/")
    with claim_port(host, port) as listener:
        opened = open_study(study, create_with=connect)
        speakers = {}
        for system in opened.plan.systems if opened.plan.design == "chat" else ():
            with naming(system):
                if system.checkpoint and (edited := opened.edited([system.checkpoint])):
                    raise InputError(
                        f"{edited[0]} has changed, and the study would rate two models as one: "
                        "put the first back, or set another `name` to start anew"
                    )
                speakers[system.name] = connect(system)
        opened.move_to(url or address_of(listener))
        _print_status(opened)
        if host not in (HOST, "localhost") and not str(url).startswith("https:"):
            typer.echo("Links and the password travel unencrypted: on the internet, use HTTPS.")
        typer.echo(f"Serving at {opened.address} (Ctrl-C stops it)")
        run_server(Desk(opened, speakers), listener, url)


@app.command()
def status(
    study: Named,
    invite: Annotated[int, typer.Option(min=0, metavar="N", help="Add this many raters.")] = 0,
) -> None:
    """Show the progress, and each rater's link and completion code."""
    opened = open_study(study)
    opened.invite(invite)
    _print_status(opened)


@app.command()
def report(
    study: MaybeNamed = None,
    ratings: Ratings = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")] = False,
    lower_is_better: Lower = None,
) -> None:
    """Print means, differences and agreement. For the page with plots, export to .html."""
    made = _report(study, ratings, lower_is_better)
    if json:
        typer.echo(made.to_json(), nl=False)
        for note in made.notes:
            typer.echo(note, err=True)
    else:
        print_tables(report_tables(made))


@app.command()
def export(
    study: MaybeNamed = None,
    ratings: Ratings = None,
    output: Annotated[
        Path | None,
        typer.Option(help="A .csv, .jsonl, .md, .tex, .html or .json file. Default: print."),
    ] = None,
    format: Annotated[
        Format | None, typer.Option(help="Default: as the file's name says, or else csv.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
    lower_is_better: Lower = None,
) -> None:
    """Export the raw ratings, the dialogues, the tables, or the report as a page with plots."""
    suffix = _suffix(format, output)
    if output and output.exists():
        if output.suffix == ".sqlite" or (ratings and output.samefile(ratings)):
            raise InputError(f"{output} holds the ratings themselves")
        if not force:
            raise InputError(f"{output} exists: pass --force to replace it")
    if study and not (ratings or lower_is_better):
        text = export_study(open_study(study), suffix)
    else:
        text = export_report(_report(study, ratings, lower_is_better), suffix)
    (output.write_bytes if output else sys.stdout.buffer.write)(text.encode())


def _suffix(format: Format | None, output: Path | None) -> Suffix:
    if format or output is None:
        return _SUFFIXES[format or "csv"]
    for suffix in _SUFFIXES.values():
        if output.suffix.lower() == f".{suffix}":
            return suffix
    raise InputError(
        f"{output}: end the name in .{', .'.join(_SUFFIXES.values())} or pass --format"
    )


def _report(study: str | None, ratings: Path | None, lower: list[str] | None) -> Report:
    if ratings and not study:
        return report_on_file(ratings, lower or ())
    if ratings or not study:
        raise InputError("give either a study or --ratings FILE")
    if lower:
        raise InputError("--lower-is-better goes with --ratings; a study's file sets its own")
    return report_on_study(Records(open_study(study)))


def _print_status(study: Study) -> None:
    address = study.address or f"http://{HOST}:{PORT}"
    print_tables([status_table(study, address)])
    typer.echo(f"Your page is {address}/owner (user {OWNER}, password {study.password})")
    typer.echo(f"The study is kept in {study.database.path}")
