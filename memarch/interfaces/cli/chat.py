"""The terminal chat."""

import re
import sys
from collections.abc import Callable, Iterable
from functools import partial

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings

from memarch.app.api import Memarch, new_thread_name
from memarch.interfaces.cli import display
from memarch.interfaces.cli.opening import CLIENT
from memarch.interfaces.cli.review import go_through
from memarch.interfaces.cli.slash import COMMANDS, Conversation, run_command
from memarch.interfaces.cli.streaming import show_turn
from memarch.records.errors import MemarchError
from memarch.records.events import Usage

HISTORY_LINES = 200
REVIEWED_AT_THE_END = 5


def chat_once(memarch: Memarch, message: str, thread: str | None, domain: str | None, as_json: bool) -> None:
    if as_json:
        display.show_json(memarch.chat(message, thread, domain=domain).model_dump(mode="json"))
    else:
        show_turn(lambda stop: memarch.stream(message, thread, domain=domain, stop=stop), "memarch review")


def converse(memarch: Memarch, thread: str | None, domain: str | None) -> None:
    chat = Conversation(memarch, thread or new_thread_name(), domain or memarch.call("list_domains")["selected"])
    _Terminal(chat).run(resumed=thread)


class _Terminal:
    def __init__(self, chat: Conversation) -> None:
        self._chat = chat
        self._usage: dict[str, Usage] = {}
        self._model = chat.memarch.call("system_catalog", {"section": "models"})["entries"][0]["summary"].partition(
            " at "
        )[0]
        self._session = self._prompt_session() if sys.stdin.isatty() and sys.stdout.isatty() else None

    def run(self, resumed: str | None) -> None:
        chat = self._chat
        display.note(
            f"memarch, with {'no language model' if self._model == 'none' else self._model}. /help lists the commands."
        )
        if waiting := chat.memarch.call("list_reviews")["reviews"]:
            display.note(f"Questions waiting for you: {len(waiting)}. /review goes through them.")
        latest = chat.memarch.call("list_threads", {"domain": chat.domain_name, "client": CLIENT, "limit": 1})[
            "threads"
        ]
        for name in [resumed] if resumed else [one["name"] for one in latest]:
            self._guarded(partial(self._resume, name))
        while not chat.is_over and (line := self._read()) is not None:
            if re.match(r"/[a-z]+(?: |$)", line):
                self._guarded(partial(run_command, chat, line))
            elif line.lower() in ("exit", "quit"):
                chat.is_over = True
            elif line:
                self._guarded(partial(self._turn, line))
        asked = {verdict.review for verdict in chat.verdicts}
        if self._session and (
            reviews := [one for one in chat.memarch.call("list_reviews")["reviews"] if one["id"] in asked]
        ):
            go_through(chat.memarch, reviews[:REVIEWED_AT_THE_END])

    def _resume(self, thread: str) -> None:
        show_turn(lambda stop: self._chat.memarch.resume(thread, stop=stop), "/review")

    def _turn(self, line: str) -> None:
        chat = self._chat
        if reply := show_turn(
            lambda stop: chat.memarch.stream(line, chat.thread_name, domain=chat.domain_name, stop=stop), "/review"
        ):
            chat.verdicts += reply.verdicts
            self._usage[reply.thread] = reply.usage

    def _guarded(self, step: Callable[[], object]) -> None:
        try:
            step()
        except MemarchError as error:
            display.show_error(error)
        except KeyboardInterrupt:
            display.note("Stopped.")

    def _read(self) -> str | None:
        try:
            if self._session is None:
                return input().strip()
            display.out.print()
            return self._session.prompt().strip()
        except KeyboardInterrupt:
            return "" if self._session else None
        except EOFError:
            return None

    def _prompt_session(self) -> PromptSession[str]:
        # History comes from the transcript, so that no other file keeps secrets or forgotten text.
        recent = self._chat.memarch.call(
            "recent_transcripts", {"domain": self._chat.domain_name, "client": CLIENT, "limit": HISTORY_LINES}
        )
        typed = [message["text"] for message in reversed(recent["messages"]) if message["role"] == "user"]
        keys = KeyBindings()
        keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))
        return PromptSession(
            [("bold ansicyan", "> ")],
            history=InMemoryHistory(typed),
            completer=_SlashCompleter(),
            key_bindings=keys,
            bottom_toolbar=self._status,
        )

    def _status(self) -> str:
        chat = self._chat
        parts = ["no model" if self._model == "none" else self._model, chat.domain_name, chat.thread_name]
        if (usage := self._usage.get(chat.thread_name)) and usage.context_window:
            filled = min(10, round(10 * usage.context_tokens / usage.context_window))
            parts.append(
                f"context {'█' * filled}{'░' * (10 - filled)} {usage.context_tokens:,}/{usage.context_window:,}"
            )
        return " " + " · ".join(parts)


class _SlashCompleter(Completer):
    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        typed = document.text_before_cursor
        for name, command in COMMANDS.items() if typed.startswith("/") else ():
            if name.startswith(typed):
                yield Completion(name, -len(typed), display_meta=command.__doc__)
