"""A model behind an OpenAI-compatible address as a study's system."""

import logging
import os
from contextlib import suppress
from time import sleep

import httpx
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from chatbot.command import printable
from chatbot.schema import Dialogue
from chatbot.study.plan import SystemPlan
from chatbot.study.reasoning import without_reasoning
from knowledge import InputError

PROMPT = "你在和用户用中文聊天。每次只回复一两句话，只说下面资料里有的事实，不要透露你是什么模型。"
OPEN = "（请你先开口。）"
RETRY_SECONDS = (1, 4, 15, 45)
"""Together they outlast a limit on requests a minute."""
LONGEST_WAIT_SECONDS = 300
_TIMEOUT_SECONDS = 120
_ROUTE = "/chat/completions"
_TOO_LONG = ("length", "max_tokens", "model_length")
# Providers have many words for a proper end, so it is the others that are listed.
_BROKEN_OFF = (
    "content_filter",
    "sensitive",
    "abort",
    "error",
    "network_error",
    "insufficient_system_resource",
)


class Endpoint:
    def __init__(self, system: SystemPlan) -> None:
        self._system = system
        self._was_reached = False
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
        ending, text = None, ""
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            choice = response.json()["choices"][0]
            ending = choice.get("finish_reason")
            text = without_reasoning(choice["message"]["content"])
        if ending in _TOO_LONG + _BROKEN_OFF:
            advice = ": raise `max_tokens` in its `parameters`" * (ending in _TOO_LONG)
            raise InputError(f"{self._url} cut a reply off (finish_reason {ending}){advice}")
        if not text:
            raise InputError(f"{self._url} sent no reply text: {_excerpt(response)}")
        return text

    def _instructions(self, dialogue: Dialogue) -> str:
        lines = [self._system.prompt or PROMPT]
        if dialogue.topics:
            lines.append("目标：把话题从「{}」引到「{}」。".format(*dialogue.topics))
        if facts := dialogue.goal + dialogue.knowledge:
            lines += ["资料：", *("｜".join(fact) for fact in facts)]
        return "\n".join(lines)

    def _post(self, body: dict[str, object]) -> httpx.Response:
        pauses = iter(RETRY_SECONDS)
        while True:
            asked_for = 0.0
            try:
                response = self._client.post(self._url, json=body)
            except httpx.HTTPError as error:
                fault = f"cannot reach {self._url}: {error}"
                # An address that has never answered is more likely mistyped than busy.
                may_pass = self._was_reached or not isinstance(error, httpx.ConnectError)
            else:
                self._was_reached = True
                if response.is_success:
                    return response
                fault = f"{self._url} answered {response.status_code}: {_excerpt(response)}"
                may_pass = response.status_code in (408, 429) or response.is_server_error
                with suppress(InvalidHeader):
                    asked_for = Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
            if not may_pass or (pause := next(pauses, None)) is None:
                raise InputError(fault)
            if asked_for > LONGEST_WAIT_SECONDS:
                raise InputError(f"{fault} (Retry-After: {response.headers['Retry-After']})")
            wait = max(pause, asked_for)
            logging.getLogger(__name__).warning("%s; trying again in %.0f s", fault, wait)
            sleep(wait)


def _excerpt(response: httpx.Response) -> str:
    return " ".join(printable(response.text[:200]).split())
