"""From `--data` and `--config` to a trained model."""

import json
from pathlib import Path

from accelerate import PartialState

from chatbot.config import load_config
from chatbot.models.simbert import SimBert
from chatbot.paths import home
from chatbot.retrieval.index import Index, corpus_entries
from chatbot.training.fit import fit
from chatbot.training.preparing import prepare, split_dialogues
from chatbot.training.remembered import digest
from chatbot.training.run import Run
from knowledge import InputError

_DEFAULT_CONFIGS = {
    "duconv": "generator",
    "talks": "parser",
    "kgclue": "parser",
    "lcqmc": "simbert",
    "race": "m-tcn",
    **dict.fromkeys(("dbqa", "cmrc2018", "kdconv", "naturalconv"), "bert-fc"),
}


def train(
    data: str,
    config_name: str | None,
    minutes: float | None,
    output: Path | None,
    indexed: bool = True,
) -> bool:
    """Train, or resume the same run. Return False if it was stopped before its end.

    If `indexed`, a generator's folder also gets an index of the replies that it was trained on.
    """
    config = load_config(config_name or _DEFAULT_CONFIGS.get(data, "generator-own"))
    if config.task == "pipeline":
        raise InputError("a pipeline has nothing to train: give it to `chatbot experiments`")
    records, make_task = prepare(config, data)
    recipe = {
        "data": Path(data).name,
        "data_sha256": digest(repr(records)),
        "config": config.model_dump(),
        "minutes": minutes,
    }
    folder = output or home() / "runs" / f"{config.task}-{digest(json.dumps(recipe))[:8]}"
    run = Run(folder, config.task, recipe)
    if run.claim():
        print(f"Training a {config.task} in {folder}", flush=True)
        if not fit(make_task(), config.training, run, minutes):
            return False
    unindexed = indexed and config.task == "generator" and not Index.path_in(folder).is_file()
    if unindexed and PartialState().is_main_process:
        print("Indexing its replies", flush=True)
        train_set, dev_set = split_dialogues(data, config.training.seed)
        entries = corpus_entries(train_set + dev_set * (data != "duconv"))
        Index(entries, SimBert.load_or_shipped(folder)).save(folder)
    if indexed:
        chats = config.task not in ("seq2seq", "selector")
        print("Trained." + (f" Chat with it: python app.py --model {folder}" if chats else ""))
    return True
