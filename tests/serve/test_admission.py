import pytest
from fastapi.testclient import TestClient

from chatbot.serve import admission, transfer
from chatbot.serve.command import serve
from chatbot.serve.server import create_app
from knowledge import InputError

KEY = "一把足够长的钥匙-0123456789"
ROUTES = [
    "GET /",
    "GET /config",
    "GET /v1/models",
    "GET /conversation.csv",
    "GET /static/x",
    "PUT /rating",
    "PUT /knowledge?name=a.csv",
    "POST /v1/chat/completions",
    "POST /gradio_api/run/predict",
]


@pytest.mark.parametrize("authorization", ["", "Bearer wrong", "Basic !!", "Basic YTpi", "Bearer"])
def test_with_a_key_only_health_is_served_without_it(chat, authorization):
    client = TestClient(create_app(chat, KEY), headers={"Authorization": authorization})
    assert {client.request(*route.split()).status_code for route in ROUTES} == {401}
    assert client.get("/health").status_code == 200


def test_the_key_is_a_bearer_token_or_a_browsers_password(chat):
    assert TestClient(create_app(chat, KEY)).get("/", auth=("anyone", KEY)).status_code == 200
    client = TestClient(create_app(chat, "plain-key"), "http://bot.example")
    assert (
        client.get("/v1/models", headers={"Authorization": "Bearer plain-key"}).status_code == 200
    )


@pytest.mark.parametrize("key", ["", "short"])
def test_beyond_loopback_it_does_not_start_without_a_key(key, monkeypatch):
    monkeypatch.setenv("CHATBOT_API_KEY", key)
    with pytest.raises(InputError, match="CHATBOT_API_KEY"):
        serve(host="0.0.0.0")


def test_the_queue_bounds_the_page_and_uploads_too(chat, monkeypatch):
    monkeypatch.setattr(admission, "MOST_WAITING", -1)
    client = TestClient(create_app(chat), "http://127.0.0.1")
    assert [client.request(*route.split()).status_code for route in ROUTES[-3:]] == [429] * 3
    assert client.get("/").status_code == 200


def test_an_upload_to_a_full_disk_is_one_line_and_changes_nothing(chat, monkeypatch, tmp_path):
    async def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(transfer, "_save_body", full)
    client = TestClient(create_app(chat), "http://127.0.0.1")
    client.get("/")
    response = client.put("/knowledge?name=a.csv", content=b"a")
    assert (response.status_code, response.text) == (507, "无法保存：No space left on device")
    assert not list((tmp_path / "uploads").iterdir())
