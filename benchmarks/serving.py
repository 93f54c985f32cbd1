"""Starting the real server for a benchmark, and talking to its API."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

APP = Path(__file__).parents[1] / "app.py"


@contextmanager
def started_app(*arguments: str, **environment: str) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """Its address and its process. The home is a scratch one, unless CHATBOT_HOME is given."""
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            [sys.executable, APP, *arguments],
            env=os.environ | {"CHATBOT_HOME": home, "GRADIO_SERVER_PORT": "0"} | environment,
            stdout=subprocess.PIPE,
            text=True,
        ) as process,
    ):
        try:
            addresses = (re.search(r"http://\S+", line) for line in process.stdout or ())
            address = next(filter(None, addresses), None)
            if address is None:
                sys.exit("app.py stopped before it served the page")
            yield address[0], process
        finally:
            process.terminate()


def client_of(address: str) -> httpx.Client:
    return httpx.Client(base_url=address, trust_env=False, timeout=120)


def complete(client: httpx.Client, history: list[dict[str, str]], message: str) -> dict[str, Any]:
    """Send the next message, and add it and its reply to the history."""
    history.append({"role": "user", "content": message})
    response = client.post("/v1/chat/completions", json={"model": "chatbot", "messages": history})
    completion = response.raise_for_status().json()
    history.append(completion["choices"][0]["message"])
    return completion


def send_to_page(client: httpx.Client, message: str) -> httpx.Response:
    """Send a message as the page's script does. The client must have visited the page."""
    events = client.get("/config").json()["dependencies"]
    index = next(event["id"] for event in events if event["inputs"])
    body = {"fn_index": index, "data": [message], "session_hash": "benchmark"}
    return client.post("/gradio_api/run/predict", json=body)
