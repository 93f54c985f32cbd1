"""The Gradio page: its layout, and which action each control runs."""

import logging
from collections.abc import Callable
from itertools import islice
from typing import Any

import gradio as gr

from chatbot.serve.chat import Chat
from chatbot.serve.gate import visitor_of
from chatbot.serve.panels import ASSETS, render
from chatbot.serve.transfer import TOO_LARGE
from knowledge import InputError
from knowledge.files import MAX_BYTES
from knowledge.reading import SUFFIXES

logger = logging.getLogger(__name__)

GOAL_CHOICES = 1000  # Any other name can be typed.

# The reply clears the box, which would lose whatever was typed while waiting for it. The text is
# put aside because, after a lost connection, Gradio reloads the page without releasing the box.
_HOLD_BOX = """(text) => {
    document.querySelector("#message textarea").readOnly = true;
    sessionStorage.unsent = text;
    return text;
}"""
_RELEASE_BOX = """() => {
    document.querySelector("#message textarea").readOnly = false;
    delete sessionStorage.unsent;
}"""
_RESTORE_BOX = """(text) => {
    const unsent = sessionStorage.unsent;
    delete sessionStorage.unsent;
    return unsent ?? text;
}"""

Updates = dict[Any, Any]


def theme() -> gr.themes.Base:
    """Only fonts that the system has, so that the page works offline."""
    fonts = ["PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", "sans-serif"]
    return gr.themes.Base(
        primary_hue="teal", neutral_hue="slate", radius_size="lg", font=fonts, font_mono="monospace"
    ).set(
        button_primary_background_fill="*primary_700",
        button_primary_background_fill_hover="*primary_800",
        button_secondary_background_fill="*neutral_100",
        button_secondary_background_fill_hover="*neutral_200",
    )


class Page:
    """Components start empty, because /config shows their first values to everyone."""

    def __init__(self, chat: Chat) -> None:
        self.chat = chat
        bot = chat.library.edition().bot
        with gr.Blocks(title=bot.name, analytics_enabled=False, fill_width=True) as self.blocks:
            _html("header", render("header", bot=bot))
            with gr.Row():
                with gr.Column(scale=5, min_width=320):
                    self._lay_out_conversation()
                with gr.Column(scale=3, min_width=300), gr.Tabs():
                    with gr.Tab("状态"):
                        self._lay_out_state()
                    with gr.Tab("知识"):
                        self._lay_out_knowledge()
                    with gr.Tab("候选"):
                        self.candidates = _html("candidates")
            self._wire()

    def _lay_out_conversation(self) -> None:
        self.transcript = _html("transcript", script="choices.js")
        self.notices = _html("notices")
        with gr.Row(elem_id="compose"):
            self.box = gr.Textbox(
                label="消息",
                show_label=False,
                container=False,
                placeholder="说点什么，按回车发送",
                max_lines=6,
                elem_id="message",
            )
            self.send = _button("发送", variant="primary", scale=0)
        with gr.Row(elem_id="actions"):
            self.open = _button("你先说")
            self.retry = _button("重试")
            self.undo = _button("撤回")
            self.restart = _button("新对话")

    def _lay_out_state(self) -> None:
        with gr.Row(elem_id="aim"):
            self.goal = gr.Dropdown(
                label="目标：想让它聊到什么？", allow_custom_value=True, elem_id="goal"
            )
            self.aim = _button("设为目标", scale=0)
            self.unaim = _button("清除", scale=0)
        self.state = _html("state")
        self.review = _html("review", script="choices.js")

    def _lay_out_knowledge(self) -> None:
        picker = render("upload", suffixes=SUFFIXES, max_bytes=MAX_BYTES, too_large=TOO_LARGE)
        self.upload = _html("upload", picker, script="upload.js")
        self.reset = _button("删除上传的文件，恢复默认知识", visible=False)
        self.knowledge = _html("knowledge")

    def _wire(self) -> None:
        chat = self.chat
        self.panels = [self.transcript, self.state, self.review, self.knowledge, self.candidates]
        self._on([self.blocks.load, self.upload.upload], lambda visitor: None)
        sending = self._on([self.box.submit, self.send.click], self._send, self.box, js=_HOLD_BOX)
        sending.success(None, js=_RELEASE_BOX)
        sending.failure(None, js=_RELEASE_BOX)
        self.blocks.load(None, self.box, self.box, js=_RESTORE_BOX)
        self._on([self.open.click], chat.open)
        self._on([self.retry.click], chat.retry)
        self._on([self.undo.click], self._undo, self.box)
        self._on([self.restart.click], chat.restart)
        self._on([self.aim.click], chat.aim, self.goal)
        self._on([self.unaim.click], lambda visitor: chat.aim(visitor, ""))
        self._on([self.reset.click], lambda visitor: chat.use(visitor, None))

        def ask(request: gr.Request, event: gr.EventData) -> Updates:
            return self._perform(request, lambda visitor: chat.send(visitor, event.message))

        def rate(request: gr.Request, event: gr.EventData) -> Updates:
            return self._perform(
                request, chat.rate, int(event.turn), event.criterion, int(event.score)
            )

        self._listen([self.transcript.submit], ask)
        # By default Gradio drops a click that comes while the previous one is being saved.
        self._listen([self.transcript.select, self.review.select], rate, trigger_mode="multiple")

    def _send(self, visitor: str, text: str) -> str:
        self.chat.send(visitor, text)
        return ""

    def _undo(self, visitor: str, draft: str) -> str | None:
        message = self.chat.undo(visitor)
        return None if draft else message

    def _on(
        self, triggers: list[Any], action: Callable[..., str | None], *inputs: Any, **options: Any
    ) -> gr.events.Dependency:
        """Run `action(visitor, *texts)`. What it returns, unless None, goes in the message box."""

        def handle(request: gr.Request, *texts: str | None) -> Updates:
            return self._perform(request, action, *(text or "" for text in texts))

        return self._listen(triggers, handle, inputs=list(inputs), **options)

    def _listen(
        self, triggers: list[Any], handler: Callable[..., Updates], **options: Any
    ) -> gr.events.Dependency:
        outputs = [*self.panels, self.notices, self.box, self.goal, self.reset]
        return gr.on(
            triggers,
            handler,
            outputs=outputs,
            queue=False,  # Chat takes turns by itself, across all the events.
            show_progress="hidden",
            api_visibility="private",
            **options,
        )

    def _perform(
        self, request: gr.Request, action: Callable[..., str | None], *arguments: object
    ) -> Updates:
        """Act, then redraw from the log. After a refusal or a failure the box is left as it was."""
        try:
            visitor = visitor_of(dict(request.cookies))
        except InputError as error:
            return {self.notices: render("notices", notices=[str(error)])}
        draft, notices = None, []
        try:
            draft = action(visitor, *arguments)
        except InputError as error:
            notices.append(str(error))
        except Exception:
            logger.exception("An action failed")
            notices.append("出错了，这一步没有完成，请再试一次。")

        scene = self.chat.scene(visitor)
        goals = list(islice(scene.edition.bot.store.subjects, GOAL_CHOICES))
        updates: Updates = {panel: render(str(panel.elem_id), scene=scene) for panel in self.panels}
        updates[self.notices] = render("notices", notices=notices + scene.warnings)
        updates[self.goal] = gr.update(choices=goals, value=scene.thread.goal)
        updates[self.reset] = gr.update(visible=scene.thread.upload is not None)
        if draft is not None:
            updates[self.box] = draft
        return updates


def _html(name: str, value: str = "", script: str | None = None) -> gr.HTML:
    js = (ASSETS / script).read_text(encoding="utf-8") if script else None
    return gr.HTML(value, elem_id=name, js_on_load=js, apply_default_css=False)


def _button(label: str, **options: Any) -> gr.Button:
    return gr.Button(label, size="md", min_width=64, **options)
