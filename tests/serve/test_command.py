import os
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import uvicorn
from fastapi.testclient import TestClient

import chatbot
from chatbot.serve import command
from knowledge import InputError

APP = Path(__file__).parents[2] / "app.py"
ROUTE = "/v1/chat/completions"
ASKED = {"model": "chatbot", "messages": [{"role": "user", "content": "龙井的价格"}]}


def test_a_taken_port_is_one_line_before_any_heavy_import():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = subprocess.run(
            [sys.executable, "-X", "importtime", APP],
            env=os.environ | {"GRADIO_SERVER_PORT": str(port)},
            capture_output=True,
            text=True,
        )
    lines = result.stderr.splitlines()
    (error,) = (line for line in lines if not line.startswith("import time:"))
    assert error.startswith(f"error: cannot use port {port} (")
    assert result.returncode == 1
    assert not {"gradio", "torch"} & {line.split()[-1] for line in lines}


def test_a_socks_proxy_setting_neither_stops_gradio_nor_is_lost():
    script = (
        "import os; from chatbot.serve.command import _import_gradio; _import_gradio();"
        "import chatbot.serve.server; print(os.environ['ALL_PROXY'])"
    )
    with socket.create_server(("127.0.0.1", 0)) as unused:
        proxy = f"socks5://127.0.0.1:{unused.getsockname()[1]}"
        environment = os.environ | {"ALL_PROXY": proxy}
        output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output.strip() == proxy


@pytest.mark.parametrize("port", ["http", "-1", "65536"])
def test_a_bad_port_is_refused(port, monkeypatch):
    monkeypatch.setenv("GRADIO_SERVER_PORT", port)
    with pytest.raises(InputError, match="GRADIO_SERVER_PORT"):
        command.serve()


def test_options_reach_the_bot_and_only_loopback_is_bound(
    shop, scripted_bot, tmp_path, monkeypatch, capsys
):
    loaded, bound, apps = {}, [], []

    def load(**options):
        loaded.update(options)
        return scripted_bot(options["knowledge"])

    def run(server, sockets):
        apps.append(server.config.app)
        bound.extend(sockets[0].getsockname())

    monkeypatch.setitem(vars(chatbot), "Chatbot", SimpleNamespace(load=load))
    monkeypatch.setattr(uvicorn.Server, "run", run)
    monkeypatch.setattr(command, "_report_to_terminal", lambda: None)
    monkeypatch.setenv("CHATBOT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GRADIO_SERVER_PORT", "0")
    monkeypatch.setenv("GRADIO_SERVER_NAME", "0.0.0.0")
    monkeypatch.setenv("GRADIO_SHARE", "True")
    command.serve([shop], name="小茶", greeting="请坐", contact="分机 801")
    given = {"name": "小茶", "greeting": "请坐", "contact": "分机 801"}
    assert loaded == {"knowledge": [], "model": None, **given}
    assert TestClient(apps[0], "http://127.0.0.1").post(ROUTE, json=ASKED).json()["facts"]
    assert bound[0] == "127.0.0.1"
    assert f"http://127.0.0.1:{bound[1]} " in capsys.readouterr().out
    assert (tmp_path / "home" / "chatlog.sqlite").exists()
