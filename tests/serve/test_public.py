"""--public: the chat alone, for anyone."""

from fastapi.testclient import TestClient

from benchmarks.serving import send_to_page
from chatbot.serve.server import create_app

KEY = "0123456789abcdef"


def test_only_the_chat_is_served(chat):
    client = TestClient(create_app(chat, public=True), "http://shop.example")
    assert "SameSite=lax" in client.get("/").headers["set-cookie"]
    shown = send_to_page(client, "龙井的价格").text + client.get("/conversation.jsonl").text
    assert "38元" in shown
    assert not any(text in shown for text in ("52元", "shop.csv", "候选"))
    assert client.put("/knowledge?name=a.csv", content=b"a,b\n1,2").status_code == 404
    assert client.get("/v1/models").status_code == 404


def test_a_key_opens_the_api_and_is_not_asked_of_visitors(chat):
    client = TestClient(create_app(chat, KEY, public=True))
    assert [client.get(path).status_code for path in ("/", "/v1/models")] == [200, 401]
    assert client.get("/v1/models", auth=("", KEY)).status_code == 200


def test_a_proxys_name_is_admitted_only_when_allowed(chat):
    apps = (create_app(chat), create_app(chat, hosts=["shop.example"]))
    assert [TestClient(app, "http://shop.example").get("/").status_code for app in apps] == [
        400,
        200,
    ]
