"""Many clients at once against the real server, on loopback. Linux only.

python -m benchmarks.soak [--clients 32] [--minutes 10]

Each client asks about a film of its own, mostly without naming it, so a reply from another's
conversation cites another film. One client in four uses the page's route, and the rest the API.
"""

import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from statistics import median

import httpx

from benchmarks.memory import megabytes_of
from benchmarks.serving import client_of, complete, send_to_page, started_app
from chatbot.command import run
from knowledge import STARTER_GRAPH, read_facts

_SCRIPT = ("《{}》是谁导演的？", "是哪年上映的？", "是什么类型的？")


def _talk(address: str, film: str, by_page: bool, until: float) -> list[tuple[str, float]]:
    outcomes = []
    with client_of(address) as client:
        client.get("/")
        while time.monotonic() < until:
            history: list[dict[str, str]] = []
            for message in (line.format(film) for line in _SCRIPT):
                started = time.monotonic()
                try:
                    if by_page:
                        send_to_page(client, message).raise_for_status()
                        rows = (
                            client.get("/conversation.jsonl").raise_for_status().text.splitlines()
                        )
                        facts = json.loads(rows[-1])["facts"]
                    else:
                        facts = complete(client, history, message)["facts"]
                    outcome = "right" if facts and film in str(facts) else "not its own"
                except httpx.HTTPError as error:
                    outcome = f"error: {error!r}"
                outcomes.append((outcome, time.monotonic() - started))
    return outcomes


def main(clients: int = 32, minutes: float = 10) -> None:
    films = list(
        dict.fromkeys(f.subject for f in read_facts(STARTER_GRAPH) if f.predicate == "导演")
    )
    with started_app() as (address, server), ThreadPoolExecutor(clients) as pool:
        until = time.monotonic() + 60 * minutes
        talks = [pool.submit(_talk, address, films[n], n % 4 == 0, until) for n in range(clients)]
        memory = []
        while wait(talks, timeout=6 * minutes).not_done:
            memory.append(megabytes_of(server.pid, "VmRSS"))
    outcomes = [outcome for talk in talks for outcome in talk.result()]
    seconds = [took for _, took in outcomes]
    print("replies:", dict(Counter(outcome for outcome, _ in outcomes)))
    print(f"the wait: median {median(seconds):.1f} s, longest {max(seconds):.1f} s")
    print("the server's MB at each tenth:", *memory)


if __name__ == "__main__":
    run(main)
