"""What a visitor can do. The log is the only state, so a reload or a restart loses nothing."""

import sqlite3
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from chatbot.chatlog import ChatLog, Exchange, Thread
from chatbot.schema import MAX_MESSAGE_CHARACTERS, Candidate, Reply
from chatbot.serve.library import Edition, Library
from chatbot.serve.uploads import Uploads
from knowledge import InputError

if TYPE_CHECKING:
    from chatbot.dialogue.bot import Conversation

_REMEMBERED_REPLIES = 64
LISTED_CONVERSATIONS = 200


@dataclass(frozen=True)
class Scene:
    """All that the page shows to one visitor."""

    thread: Thread
    edition: Edition
    exchanges: list[Exchange]
    scores: dict[tuple[int | None, str], int]
    """By turn and criterion; the turn is None for the whole conversation."""
    talk: Conversation
    warnings: list[str]
    uploads: tuple[str, ...]
    """All that the visitor has, of which an earlier conversation may be about fewer."""
    conversations: list[sqlite3.Row]
    candidates: tuple[Candidate, ...] = ()
    """For the last reply. They are not logged, so a restart forgets them."""


class Chat:
    """Each action takes a visitor's id, and refuses with an InputError in Chinese."""

    def __init__(self, library: Library, log: ChatLog, uploads: Path) -> None:
        self.library = library
        self.log = log
        self.uploads = Uploads(uploads, log.uses)
        # One change at a time: two tabs cannot interleave, and replies do not fight for the cores.
        self._changing = threading.Lock()
        self._latest: dict[str, Reply] = {}

    def scene(self, visitor: str) -> Scene:
        thread = self.log.current(visitor)
        edition = self._edition(thread.uploads)
        warnings = [
            f"有一个上传的文件已无法读取，暂不使用。原因：{c}" for c in edition.unread.values()
        ]
        exchanges = self.log.exchanges(thread)
        try:
            talk = _taken_up(edition, thread.goal, exchanges)
        except InputError:
            if thread.goal is None:
                raise
            warnings.append(f"知识里已经没有“{thread.goal}”，目标暂不生效。")
            thread = replace(thread, goal=None)
            talk = _taken_up(edition, None, exchanges)
        scores = {
            (row["turn"] if row["scope"] == "reply" else None, row["criterion"]): row["score"]
            for row in self.log.ratings(thread)
        }
        latest = self._latest.get(visitor)
        candidates = (
            latest.candidates if exchanges and latest and latest == exchanges[-1].reply else ()
        )
        own = self.log.uploads(visitor), self.log.conversations(visitor, LISTED_CONVERSATIONS)
        return Scene(thread, edition, exchanges, scores, talk, warnings, *own, candidates)

    def send(self, visitor: str, message: str) -> None:
        # JSON can carry half of a surrogate pair, which UTF-8 cannot.
        message = message.encode(errors="replace").decode().strip()
        if not message:
            raise InputError("消息是空的，请先输入内容。")
        if len(message) > MAX_MESSAGE_CHARACTERS:
            raise InputError(
                f"消息有 {len(message)} 字，最多 {MAX_MESSAGE_CHARACTERS} 字，请删减后再发送。"
            )
        with self._changing:
            self._answer(self.scene(visitor), message)

    def open(self, visitor: str) -> None:
        """Have the bot speak unprompted."""
        with self._changing:
            self._answer(self.scene(visitor), None)

    def retry(self, visitor: str, seen: str | None = None) -> None:
        with self._changing:
            scene = self.scene(visitor)
            if not scene.exchanges:
                raise InputError("还没有可以重试的回复。")
            *earlier, last = scene.exchanges
            _check_seen(last, seen)
            talk = _taken_up(scene.edition, scene.thread.goal, earlier)
            self._answer(replace(scene, talk=talk), last.message, replaces=last)

    def undo(self, visitor: str, seen: str | None = None) -> str | None:
        """Withdraw the last turn, and return its message."""
        with self._changing:
            exchanges = self.log.exchanges(self.log.current(visitor))
            if not exchanges:
                raise InputError("还没有可以撤回的消息。")
            _check_seen(exchanges[-1], seen)
            self.log.undo(exchanges[-1])
            return exchanges[-1].message

    def restart(self, visitor: str) -> None:
        """Begin a new conversation about the same knowledge."""
        with self._changing:
            self.log.start(visitor, self.log.uploads(visitor))

    def reopen(self, visitor: str, conversation: int) -> None:
        with self._changing:
            self.log.reopen(self.thread(visitor, conversation))

    def forget(self, visitor: str, conversation: int) -> None:
        """Erase one of the visitor's conversations."""
        with self._changing:
            self.log.delete(self.thread(visitor, conversation).id, scrub=False)
            if self.log.current(visitor).id == conversation:
                self._latest.pop(visitor, None)
                self.log.start(visitor, self.log.uploads(visitor))

    def thread(self, visitor: str, conversation: int) -> Thread:
        if not 0 < conversation < 2**63 or not (thread := self.log.thread(visitor, conversation)):
            raise InputError("找不到这段对话。")
        return thread

    def rate(self, visitor: str, turn: int, criterion: str, score: int) -> None:
        try:
            self.log.rate(self.log.current(visitor), turn, criterion, score)
        except InputError as error:
            if error.__cause__:  # The database's fault, and not the rating's.
                raise
            raise InputError("评分没有保存：那条回复已经不在了。") from error

    def aim(self, visitor: str, goal: str) -> None:
        """Set the conversation's goal; an empty one clears it."""
        goal = goal.strip()
        with self._changing:
            scene = self.scene(visitor)
            if goal == (scene.thread.goal or "") and not scene.warnings:
                return
            try:
                talk = scene.edition.bot.conversation(goal=goal or None)
            except InputError as error:
                raise InputError(f"知识里找不到唯一的“{goal[:50]}”，请换一个目标。") from error
            self.log.set_goal(scene.thread, talk.goal)

    def add(self, visitor: str, upload: str) -> None:
        """Begin a conversation about a pending upload together with the visitor's earlier ones."""
        path = self.uploads.path(upload)
        try:
            if cause := self._edition([*self.log.uploads(visitor), upload]).unread.get(path):
                raise InputError(f"无法读取这个文件，知识保持不变。原因：{cause}")
            with self._changing:  # Another tab may have added a file while this one was read.
                others = self.log.uploads(visitor)
                self.uploads.admit(upload, path.stat().st_size, others)
                self.log.start(visitor, [*others, upload])
        except Exception:
            self.library.forget(path)
            raise

    def delete(self, visitor: str, upload: str) -> None:
        """Erase one upload from the disk, the log and memory, and begin a new conversation."""
        with self._changing:
            if upload not in self.log.uploads(visitor):
                raise InputError("这个文件已经删除过了。")
            try:
                with self.uploads.pending(upload):
                    self.log.start_without(visitor, upload)
            finally:
                self._latest.pop(visitor, None)
                self.library.forget(self.uploads.path(upload))

    def _edition(self, uploads: Sequence[str]) -> Edition:
        paths = [self.uploads.path(upload) for upload in uploads]
        return self.library.uploaded(paths) if paths else self.library.edition()

    def _answer(self, scene: Scene, message: str | None, replaces: Exchange | None = None) -> None:
        unlike = self.log.attempts(replaces) if replaces else []
        started = time.perf_counter()
        if message is None:
            reply = scene.talk.open(unlike=unlike)
        else:
            reply = scene.talk.send(message, unlike=unlike)
        self.log.record(
            scene.thread,
            message,
            reply,
            seconds=time.perf_counter() - started,
            model=scene.edition.bot.describe(),
            knowledge=scene.edition.knowledge,
            replaces=replaces,
        )
        others = [item for item in self._latest.items() if item[0] != scene.thread.visitor]
        self._latest = dict([*others[-_REMEMBERED_REPLIES:], (scene.thread.visitor, reply)])


def _check_seen(last: Exchange, seen: str | None) -> None:
    """`seen` is the id of the last turn that the visitor's tab shows."""
    if seen not in (None, str(last.id)):
        raise InputError("对话已在别的页面改变，这一步没有执行。现在显示的是最新的对话。")


def _taken_up(edition: Edition, goal: str | None, exchanges: Sequence[Exchange]) -> Conversation:
    before = max((at for at, own in enumerate(exchanges, 1) if own.goal != goal), default=0)
    return edition.bot.conversation(goal, _history(exchanges), len(_history(exchanges[:before])))


def _history(exchanges: Sequence[Exchange]) -> list[dict[str, str]]:
    history = []
    for exchange in exchanges:
        if exchange.message is not None:
            history.append({"role": "user", "content": exchange.message})
        history.append({"role": "assistant", "content": exchange.reply.text})
    return history
