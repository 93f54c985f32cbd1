"""A model behind an OpenAI-compatible address as a study's system."""

import os
import time

import httpx

from chatbot.schema import MAX_MESSAGE_CHARACTERS, Dialogue
from chatbot.study.plan import SystemPlan
from knowledge import InputError

PROMPT = "你在和用户用中文聊天。每次只回复一两句话，只说下面资料里有的事实，不要透露你是什么模型。"
OPEN = "（请你先开口。）"
RETRY_SECONDS = (1, 4, 15)
_TIMEOUT_SECONDS = 120
_ROUTE = "/chat/completions"


class Endpoint:
    def __init__(self, system: SystemPlan) -> None:
        self._system = system
        self._url = str(system.url).rstrip("/").removesuffix(_ROUTE) + _ROUTE
        headers = {}
        if system.key_variable:
            if not (key := os.environ.get(system.key_variable, "").strip()):
                raise InputError("the environment variable that `key_variable` names is not set")
            headers["Authorization"] = f"Bearer {key}"
        try:
            is_local = httpx.URL(self._url).host in ("localhost", "127.0.0.1", "::1")
        except httpx.InvalidURL as error:
            raise InputError(f"{system.url}: {error}") from error
        # A proxy from the environment cannot reach this machine's own servers.
        self._client = httpx.Client(
            headers=headers, timeout=_TIMEOUT_SECONDS, trust_env=not is_local
        )

    def reply(self, dialogue: Dialogue) -> str:
        messages = [turn._asdict() for turn in dialogue.turns]
        # Many chat templates insist that the user speaks first.
        if not messages or messages[0]["role"] != "user":
            messages.insert(0, {"role": "user", "content": OPEN})
        messages.insert(0, {"role": "system", "content": self._instructions(dialogue)})
        request = {"model": self._system.model, "messages": messages, "stream": False}
        response = self._post((self._system.parameters or {}) | request)
        try:
            text = response.json()["choices"][0]["message"]["content"].strip()
        except ValueError, LookupError, TypeError, AttributeError:
            text = ""
        # A reasoning model's notes are not part of its reply.
        text = text.rpartition("</think>")[2].strip()
        if not text:
            raise InputError(f"{self._url} sent no reply text: {_excerpt(response)}")
        return str(text[:MAX_MESSAGE_CHARACTERS])

    def _instructions(self, dialogue: Dialogue) -> str:
        lines = [self._system.prompt or PROMPT]
        if dialogue.topics:
            lines.append("目标：把话题从「{}」引到「{}」。".format(*dialogue.topics))
        if facts := dialogue.goal + dialogue.knowledge:
            lines += ["资料：", *("｜".join(fact) for fact in facts)]
        return "\n".join(lines)

    def _post(self, body: dict[str, object]) -> httpx.Response:
        for pause in (*RETRY_SECONDS, None):
            try:
                response = self._client.post(self._url, json=body)
            except httpx.HTTPError as error:
                raise InputError(f"cannot reach {self._url}: {error}") from error
            if pause is None or not (response.status_code == 429 or response.is_server_error):
                break
            time.sleep(pause)
        if not response.is_success:
            raise InputError(f"{self._url} answered {response.status_code}: {_excerpt(response)}")
        return response


def _excerpt(response: httpx.Response) -> str:
    return " ".join(response.text[:200].split())
