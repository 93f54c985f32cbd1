"""Every speed that we claim, beside what it is compared with, in one run.

python -m benchmarks.speed [PART …]

The parts are turns, decoder, training, long, graphs, documents, start and interfaces.
It needs DuConv and DBQA.
"""

import io
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr, redirect_stdout
from functools import cache, partial
from itertools import islice
from pathlib import Path
from random import Random
from statistics import fmean, median

from benchmarks import peers
from benchmarks.free_chat import conversations
from benchmarks.invention import messages
from benchmarks.serving import client_of, complete, send_to_page, started_app
from chatbot import Chatbot
from chatbot.config import DialogueData, GeneratorConfig, load_config
from chatbot.corpora import duconv
from chatbot.evaluation import reply_to
from chatbot.models.decoding import Sampling, Writer
from chatbot.models.generator import Generator
from chatbot.models.layout import Layout
from chatbot.models.vocabulary import Control
from chatbot.schema import Dialogue
from chatbot.training.fit import fit
from chatbot.training.generator_task import GeneratorData, GeneratorTask
from chatbot.training.run import Run

_COMMAND = [sys.executable, "-c", "from chatbot.cli import main; main()"]
_WRITTEN = 20
_bot = cache(Chatbot.load)


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _turn_times(scripts: Iterable[list[str]]) -> list[float]:
    times = []
    for script in scripts:
        talk = _bot().conversation()
        times += [timed(partial(talk.send, message)) for message in script]
    return times


def _questions(count: int) -> list[str]:
    return [
        f"《{f.subject}》的{f.predicate}是什么？"
        for f in Random(2).sample(_bot().store.facts, count)
    ]


def turns() -> None:
    peer = peers.peer_reply()
    peer()
    _turn_times([["你好", "聊聊周星驰吧"]])
    rows = duconv.read_rows(duconv.split_path("dev"))[::20]
    for name, measure in (
        ("a factual answer", lambda: _turn_times([question] for question in _questions(80))),
        ("free chat", lambda: _turn_times(conversations(_bot(), 12, Random(3)))),
        ("a DuConv turn", lambda: [timed(partial(reply_to, r.dialogue, _bot())) for r in rows]),
    ):
        theirs = [timed(peer) for _ in range(3)]
        ours = measure()
        reply = median(theirs + [timed(peer) for _ in range(3)])
        print(
            f"{name}: mean {fmean(ours) * 1e3:.0f} ms, median {median(ours) * 1e3:.0f}, "
            f"slowest {max(ours) * 1e3:.0f}; the peer {reply * 1e3:.0f} ms; "
            f"{reply / fmean(ours):.1f}x by the mean"
        )


def decoder() -> None:
    """Random weights on both sides, so that drafts neither end early nor have much in common."""
    shipped, sampling = _bot().voice.generator, Sampling()
    model = Generator(shipped.settings, shipped.vocabulary).eval()
    model.token_bias.data[Control.END] = -1e4
    facts = tuple(fact for fact in _bot().store.facts if len(fact.object) < 8)[:22]
    dialogue = Dialogue((), (), facts, ())
    read = len(Layout(dialogue, model.vocabulary, model.settings).prompt())
    generate = peers.like_for_like(model, read, _WRITTEN, sampling.candidates, sampling.top_k)
    model.for_chat()

    def sample() -> None:
        drafts = Writer(model, dialogue).sample(sampling, 0, True, _WRITTEN)
        assert len(drafts) == sampling.candidates

    ours, theirs = (median(timed(work) for _ in range(5)) for work in (sample, generate))
    print(
        f"{sampling.candidates} drafts, {read} tokens in and {_WRITTEN} out: {ours * 1e3:.0f} ms; "
        f"generate {theirs * 1e3:.0f} ms; {theirs / ours:.1f}x"
    )


def training() -> None:
    dialogues = Random(0).sample(duconv.read_dialogues(duconv.split_path("train")), 200)
    config = load_config("generator")
    assert isinstance(config, GeneratorConfig)
    settings = config.training.model_copy(
        update={"epochs": 1, "evaluations": 1, "pretrained": None}
    )
    config = config.model_copy(update={"training": settings, "data": DialogueData(directed=False)})
    task = GeneratorTask(config, GeneratorData(dialogues, dialogues[:1]))
    assert isinstance(task.model, Generator)
    with (
        tempfile.TemporaryDirectory() as folder,
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
    ):
        # Ours goes first, so that Trainer too has the allocator's faster settings.
        ours = timed(lambda: fit(task, settings, Run(Path(folder), "generator", {})))
        theirs = peers.trainer_seconds(task.model, dialogues, batch_size=8)
    layouts = ((Layout(d, task.model.vocabulary, config.model), d.turns) for d in dialogues)
    tokens = sum(
        len(layout.encode(t.content)) + 1
        for layout, own in layouts
        for t in own
        if t.role == "assistant"
    )
    print(
        f"training: {tokens / ours:.0f} reply tokens/s; "
        f"Trainer {tokens / theirs:.0f}; {theirs / ours:.1f}x"
    )


def long() -> None:
    """The same questions as the fifth turn and as the 200th, after a history sent whole."""
    talk, medians = _bot().conversation(), []
    script = messages(_bot().store, Random(4))
    for earlier in (4, 195):
        for message in islice(script, earlier):
            talk.send(message)
        _bot().conversation(history=talk.history)
        medians.append(
            median(timed(partial(_resumed, talk.history, question)) for question in _questions(30))
        )
    early, late = medians
    print(f"turn 5: {early * 1e3:.0f} ms; turn 200: {late * 1e3:.0f} ms; {late / early:.2f}x")


def _resumed(history: list[dict[str, str]], message: str) -> None:
    _bot().conversation(history=history).send(message)


def graphs() -> None:
    _module("benchmarks.turns", "--triples", "100000", "--triples", "1000000", "--turns", "100")


def documents() -> None:
    _module("benchmarks.indexing")
    _module("benchmarks.document_formats")


def _module(*arguments: str) -> None:
    """In a process of its own, so that its memory is its own."""
    subprocess.run([sys.executable, "-m", *arguments], check=True)


def _command_seconds(*arguments: str) -> float:
    command = [*_COMMAND, *arguments]
    return timed(partial(subprocess.run, command, capture_output=True, check=True))


def _first_reply_seconds() -> float:
    started = time.perf_counter()
    with subprocess.Popen(
        [*_COMMAND, "chat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as chat:
        assert chat.stdin and chat.stdout
        chat.stdin.write("霸王别姬是谁导演的？\n".encode())
        chat.stdin.close()
        assert "陈凯歌" in chat.stdout.readline().decode()
        return time.perf_counter() - started


def start() -> None:
    helped = median(_command_seconds("--help") for _ in range(5))
    first = median(_first_reply_seconds() for _ in range(3))
    print(f"--help: {helped:.2f} s; a new process's first reply: {first:.1f} s")


def interfaces() -> None:
    questions, began = _questions(30), time.perf_counter()
    with started_app() as (address, _), client_of(address) as client:
        client.get("/")
        print(f"the server starts in {time.perf_counter() - began:.1f} s")
        http = median(timed(partial(complete, client, [], question)) for question in questions)
        page = median(timed(partial(send_to_page, client, question)) for question in questions)
    python = median(_turn_times([question] for question in questions))
    print(
        f"a factual answer: Python {python * 1e3:.0f} ms, HTTP {http * 1e3:.0f}, "
        f"the page's request {page * 1e3:.0f}"
    )
    with tempfile.TemporaryDirectory() as folder:
        lines = duconv.split_path("test_1").read_text(encoding="utf-8").splitlines()[:100]
        (rows := Path(folder, "rows.txt")).write_text("\n".join(lines), encoding="utf-8")
        seconds = _command_seconds("evaluate", "--data", "duconv", "--input", str(rows))
    print(f"evaluate: {len(lines)} DuConv rows in {seconds:.0f} s, loading included")


PARTS = (turns, decoder, long, graphs, documents, start, interfaces, training)

if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    for part in [{p.__name__: p for p in PARTS}[name] for name in sys.argv[1:]] or PARTS:
        part()
