"""The official client against our own server."""

import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import openai
import pytest

from chatbot.serve import admission, api

QUESTION = [{"role": "user", "content": "龙井的价格"}]
FACTS = [{"subject": "龙井", "predicate": "价格", "object": "38元"}]


@pytest.fixture
def client(url):
    direct = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(
        base_url=f"{url}/v1", api_key="-", max_retries=0, http_client=direct
    ) as made:
        yield made


def ask(client, messages=QUESTION, model="chatbot", **more):
    return client.chat.completions.create(model=model, messages=messages, **more)


def test_a_completion_carries_its_facts(client):
    completion = ask(client, temperature=0.2)
    assert completion.choices[0].message.content == "是38元。"
    assert (completion.facts, completion.act, completion.usage.total_tokens) == (
        FACTS,
        "answer",
        10,
    )
    assert [model.id for model in client.models.list()] == ["chatbot"]
    assert client.models.retrieve("chatbot").id == "chatbot"


def test_a_stream_adds_up_to_the_reply_and_ends_with_the_facts(client):
    *chunks, usage = ask(client, stream=True, stream_options={"include_usage": True})
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "是38元。"
    assert (chunks[-1].choices[0].finish_reason, chunks[-1].facts) == ("stop", FACTS)
    assert usage.usage.completion_tokens == 5


@pytest.mark.parametrize("text", ["", "，甲，乙。", "！！", "甲\n乙？丙"])
def test_no_character_is_lost_between_chunks(text):
    assert "".join(api._pieces(text)) == text


def test_parts_are_joined_and_with_no_message_the_bot_speaks_first(client):
    parts = [{"type": "text", "text": "龙井"}, {"type": "text", "text": "价格"}]
    system = {"role": "system", "content": "白毫的价格"}
    assert ask(client, [system, {"role": "user", "content": parts}]).facts == FACTS
    assert ask(client, [system]).act == "lead"


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"model": "other"}, openai.NotFoundError, "use 'chatbot'"),
        ({"messages": []}, openai.BadRequestError, "messages"),
        ({"messages": QUESTION * 1001}, openai.BadRequestError, "1000"),
        ({"messages": [{"role": "tool", "content": "x"}]}, openai.BadRequestError, "role"),
        ({"n": 2}, openai.BadRequestError, "n:"),
        ({"extra_body": {"goal": "火星"}}, openai.BadRequestError, "火星"),
        ({"messages": [{"role": "user", "content": "坏掉"}]}, openai.InternalServerError, "failed"),
    ],
)
def test_a_refusal_has_openais_shape_and_the_next_request_works(client, arguments, error, cause):
    with pytest.raises(error) as raised:
        ask(client, **arguments)
    assert cause in raised.value.body["message"]
    assert ask(client).facts == FACTS


@pytest.mark.parametrize("route", ["/v1/chat/completions", "/gradio_api/run/predict"])
@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_is_refused(url, route, chunked):
    body = b" " * (api.MAX_REQUEST_BYTES + 1)
    response = httpx.post(url + route, content=iter([body]) if chunked else body, trust_env=False)
    assert response.status_code == 413
    assert httpx.get(f"{url}/health", trust_env=False).json() == {"status": "ok"}


@pytest.fixture
def short_queue(monkeypatch):
    monkeypatch.setattr(admission, "MOST_WAITING", 1)


def test_beyond_the_queue_a_request_is_refused_at_once(short_queue, client, monkeypatch):
    release, reply = threading.Event(), api._reply
    monkeypatch.setattr(api, "_reply", lambda *given: release.wait(20) and reply(*given))

    def outcome(_):
        try:
            return ask(client).choices[0].message.content
        except openai.RateLimitError:
            release.set()
            return "refused"

    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(outcome, range(3))) == ["refused", "是38元。", "是38元。"]
