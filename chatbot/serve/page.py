"""The Gradio page: its layout, and which action each control runs."""

import logging
from collections.abc import Callable
from itertools import islice
from typing import Any

import gradio as gr

from chatbot.serve.chat import Chat
from chatbot.serve.gate import visitor_of
from chatbot.serve.panels import ASSETS, render
from chatbot.serve.uploads import TOO_LARGE, VISITOR_BYTES, VISITOR_FILES
from knowledge import InputError
from knowledge.reading import SUFFIXES

logger = logging.getLogger(__name__)

GOAL_CHOICES = 1200  # Any other name can be typed.

# The reply clears the box, which would lose whatever was typed while waiting for it.
_HOLD_BOX = """(text) => {
    document.querySelector("#message textarea").readOnly = true;
    return text;
}"""
_RELEASE_BOX = """() => { document.querySelector("#message textarea").readOnly = false; }"""
# After a lost connection Gradio runs no event, not even one in the browser, and then reloads.
_KEEP_DRAFT = """(text) => {
    try { sessionStorage.draft; } catch { return text; }
    const keep = () => (sessionStorage.draft = document.querySelector("#message textarea").value);
    document.addEventListener("visibilitychange", keep);
    window.addEventListener("pagehide", keep);
    return text || (sessionStorage.draft ?? "");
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
        button_primary_background_fill_dark="*primary_700",
        button_primary_background_fill_hover_dark="*primary_800",
        button_primary_text_color_dark="white",
        button_secondary_background_fill="*neutral_100",
        button_secondary_background_fill_hover="*neutral_200",
    )


class Page:
    """Components start empty, because /config shows their first values to everyone."""

    def __init__(self, chat: Chat, public: bool) -> None:
        self.chat, self.public = chat, public
        self.panels: list[gr.HTML] = []
        name = chat.library.edition().bot.name
        with gr.Blocks(title=name, analytics_enabled=False, fill_width=True) as self.blocks:
            self._panel("header", "title.js")
            if public:
                self._lay_out_conversation()
                with gr.Accordion("评价与以往的对话", open=False, elem_id="more"):
                    self._panel("verdict")
                    self.history = self._panel("history", "choices.js")
            else:
                with gr.Row():
                    with gr.Column(scale=5, min_width=320):
                        self._lay_out_conversation()
                    with gr.Column(scale=3, min_width=300), gr.Tabs():
                        self._lay_out_tabs()
            self._wire()

    def _panel(self, name: str, script: str | None = None) -> gr.HTML:
        """One that every action redraws, from the template of that name."""
        self.panels.append(_html(name, script=script))
        return self.panels[-1]

    def _lay_out_tabs(self) -> None:
        with gr.Tab("状态"):
            self._lay_out_state()
        with gr.Tab("历史"):
            self.history = self._panel("history", "choices.js")
        with gr.Tab("知识"):
            self._lay_out_knowledge()
        with gr.Tab("候选"):
            self._panel("candidates")

    def _lay_out_conversation(self) -> None:
        self.transcript = self._panel("transcript", "choices.js")
        self.last_turn = gr.Textbox(visible=False)
        self.notices = _html("notices", script="notices.js")
        self.outbox = _html("outbox", render("outbox"), script="outbox.js")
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
        for name in ("state", "verdict", "diversity"):
            self._panel(name)

    def _lay_out_knowledge(self) -> None:
        quota = {"max_bytes": VISITOR_BYTES, "max_files": VISITOR_FILES, "too_large": TOO_LARGE}
        picker = render("upload", suffixes=SUFFIXES, **quota)
        self.upload = _html("upload", picker, script="upload.js")
        self.files = self._panel("files", "choices.js")
        self._panel("knowledge")

    def _wire(self) -> None:
        chat = self.chat
        redraws = [self.blocks.load, self.outbox.select]
        redraws += [] if self.public else [self.upload.upload]
        # By default Gradio drops an event that comes while the previous one is under way.
        self._on(redraws, lambda visitor: None, trigger_mode="always_last")
        sending = self._on([self.box.submit, self.send.click], self._send, self.box, js=_HOLD_BOX)
        sending.success(None, js=_RELEASE_BOX)
        sending.failure(None, js=_RELEASE_BOX)
        self.blocks.load(None, self.box, self.box, js=_KEEP_DRAFT)
        self._on([self.open.click], chat.open)
        self._on([self.retry.click], chat.retry, self.last_turn)
        self._on([self.undo.click], self._undo, self.box, self.last_turn)
        self._on([self.restart.click], chat.restart)

        def ask(request: gr.Request, event: gr.EventData) -> Updates:
            return self._perform(request, lambda visitor: chat.send(visitor, event.message))

        def revisit(request: gr.Request, event: gr.EventData) -> Updates:
            action = chat.forget if event.action == "delete" else chat.reopen
            return self._perform(request, lambda visitor: action(visitor, int(event.conversation)))

        def delete(request: gr.Request, event: gr.EventData) -> Updates:
            return self._perform(request, lambda visitor: chat.delete(visitor, event.upload))

        self._listen([self.transcript.submit], ask)
        self._listen([self.history.select], revisit, trigger_mode="multiple")
        if not self.public:
            self._listen([self.files.select], delete, trigger_mode="multiple")
            self._on([self.aim.click, self.goal.input], chat.aim, self.goal)
            self._on([self.unaim.click], lambda visitor: chat.aim(visitor, ""))

    def _send(self, visitor: str, text: str) -> str:
        self.chat.send(visitor, text)
        return ""

    def _undo(self, visitor: str, draft: str, seen: str) -> str | None:
        message = self.chat.undo(visitor, seen)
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
        outputs = [*self.panels, self.notices, self.box, self.last_turn]
        outputs += [] if self.public else [self.goal]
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
        updates: Updates = {panel: render(str(panel.elem_id), scene=scene) for panel in self.panels}
        updates[self.notices] = render("notices", notices=notices + scene.warnings)
        if not self.public:
            goals = list(islice(scene.edition.bot.store.subjects, GOAL_CHOICES))
            updates[self.goal] = gr.update(choices=goals, value=scene.thread.goal)
        updates[self.last_turn] = str(scene.exchanges[-1].id) if scene.exchanges else ""
        if draft is not None:
            updates[self.box] = draft
        return updates


def _html(name: str, value: str = "", script: str | None = None) -> gr.HTML:
    js = (ASSETS / script).read_text(encoding="utf-8") if script else None
    return gr.HTML(value, elem_id=name, js_on_load=js, apply_default_css=False)


def _button(label: str, **options: Any) -> gr.Button:
    return gr.Button(label, size="md", min_width=64, **options)
