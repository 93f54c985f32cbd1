"""python -m chatbot.evaluate"""

from functools import partial
from pathlib import Path
from string import ascii_uppercase
from typing import Annotated

import typer

from chatbot.command import run
from chatbot.paths import SHIPPED_MODELS
from knowledge import InputError

Outcome = tuple[list[str], str]
"""A line of output for each line of input, and the metrics if the input has labels."""


def evaluate(
    data: Annotated[
        str,
        typer.Option(
            help="For replies, duconv or a file of your own in its format. For simBERT, lcqmc. "
            "For a selector, dbqa, cmrc2018, race, kdconv or naturalconv."
        ),
    ],
    model: Annotated[Path | None, typer.Option(help="A trained model's folder.")] = None,
    input: Annotated[Path | None, typer.Option(help="Rows to use instead of the test set.")] = None,
    output: Annotated[Path | None, typer.Option(help="Write a reply or score a line here.")] = None,
    select: Annotated[
        bool,
        typer.Option(
            "--select",
            help="On duconv, have the selector choose replies. "
            "The default for a folder with a selector alone.",
        ),
    ] = False,
) -> None:
    """Reply to each row, or score it, and print metrics where the input has labels."""
    from chatbot.corpora import duconv, pairs, selection

    held = {path.stem for path in model.glob("*.safetensors")} if model else set()
    path, work = input, partial(_select, data, input)
    if data == "lcqmc":
        path = input or pairs.split_path(data, "test")
        work = partial(_score_pairs, path)
    elif not (select or held == {"selector"} or (data in selection.NAMES and data != "duconv")):
        given = input if input and data == "duconv" else duconv.named_path(data, "test_1")
        path = input or given
        work = partial(_reply, path)
    path = path or Path(data)
    if output and output.exists() and path.exists() and output.samefile(path):
        raise InputError(f"--output would overwrite the input, {path}")
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.touch()  # a path that cannot be written should fail before the work, not after
    lines, figures = work(model)
    written = "".join(f"{line}\n" for line in lines)
    if output:
        output.write_text(written, encoding="utf-8")
    if figures:
        print(figures)
    elif not output:
        print(written, end="")


def _reply(path: Path, model: Path | None) -> Outcome:
    from tqdm import tqdm

    from chatbot import evaluation
    from chatbot.corpora import duconv
    from chatbot.dialogue.bot import Chatbot

    rows = duconv.read_rows(path)
    bot = Chatbot.load(model=model)
    replies = [evaluation.reply_to(row.dialogue, bot).text for row in tqdm(rows, disable=None)]
    # A whole dialogue has a reply for each of the bot's turns, and tabs part them on its line.
    by_line: dict[int, list[str]] = {}
    for row, reply in zip(rows, replies, strict=True):
        by_line.setdefault(row.line, []).append(" ".join(reply.split()))
    labelled = [(reply, row) for reply, row in zip(replies, rows, strict=True) if row.response]
    figures = evaluation.score(*zip(*labelled, strict=True)) if labelled else ""
    return ["\t".join(texts) for texts in by_line.values()], figures


def _score_pairs(path: Path, model: Path | None) -> Outcome:
    from chatbot.corpora.pairs import read_pairs
    from chatbot.metrics import pair_accuracy
    from chatbot.models.simbert import SimBert

    first, second, alike = zip(*read_pairs(path), strict=True)
    simbert = SimBert.load(model or SHIPPED_MODELS)
    scores = simbert.similarity(first, second)
    labelled = [pair for pair in zip(scores, alike, strict=True) if pair[1] is not None]
    figures = ""
    if labelled:
        threshold = simbert.description["origin"]["dev"]["threshold"]
        accuracy = pair_accuracy([s for s, _ in labelled], [a for _, a in labelled], threshold)
        figures = (
            f"Pairs      {len(labelled)}\nAccuracy   {accuracy:.4f}\n"
            f"Threshold  {threshold:.4f}  (a cosine, chosen on dev in training)"
        )
    return [f"{score:.6f}" for score in scores], figures


def _select(data: str, path: Path | None, model: Path | None) -> Outcome:
    from chatbot.config import MtcnSettings
    from chatbot.corpora import selection
    from chatbot.metrics import ranking_figures
    from chatbot.models.parser import Parser
    from chatbot.models.selectors import Selector

    questions = selection.test_set(data, path)
    folder = model or SHIPPED_MODELS
    has_parser = Parser.path_in(folder).is_file() and not Selector.path_in(folder).is_file()
    selector = Parser.load(folder) if has_parser else Selector.load(folder)
    if (data == "race") != isinstance(selector.settings, MtcnSettings):
        raise InputError(
            "race takes an M-TCN, which nothing else does and which is not shipped: "
            "train one with --data race, and name its folder with --model"
        )
    scores = selector.score(questions, progress=True)
    figures = ""
    if labelled := [(own, q.labels) for own, q in zip(scores, questions, strict=True) if q.labels]:
        mrr, mean_precision, accuracy = ranking_figures(*zip(*labelled, strict=True)).values()
        figures = (
            f"Questions   {len(labelled)}\nMRR         {mrr:.4f}\n"
            f"MAP         {mean_precision:.4f}\n"
            f"Accuracy@1  {accuracy:.4f}\nA wrong candidate wins every tie."
        )
    if data == "race":
        return [ascii_uppercase[own.index(max(own))] for own in scores], figures
    return [f"{score:.6f}" for own in scores for score in own], figures


if __name__ == "__main__":
    run(evaluate)
