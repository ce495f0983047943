"""The chat's slash commands. Each method's name is its command, and its docstring its help."""

from collections.abc import Callable
from dataclasses import dataclass, field

from memarch import prompts
from memarch.app.api import Memarch, new_thread_name
from memarch.interfaces.cli import display
from memarch.interfaces.cli.forget import erase, find_memory
from memarch.interfaces.cli.opening import CLIENT
from memarch.interfaces.cli.review import go_through
from memarch.records.errors import InputError
from memarch.records.verdicts import Verdict
from memarch.stores.home import PERSONA_FILE, Home
from memarch.text.sentences import shorten


@dataclass
class Conversation:
    memarch: Memarch
    thread_name: str
    domain_name: str
    verdicts: list[Verdict] = field(default_factory=list)
    is_over: bool = False


def help_(chat: Conversation, _: str) -> None:
    """Show these commands"""
    for name, command in COMMANDS.items():
        display.say(f"{name:11} {command.__doc__}")
    display.note("Ctrl-C stops a reply. Alt-Enter starts a new line. Ctrl-D quits.")


def memory(chat: Conversation, words: str) -> None:
    """List what is remembered, or search it: /memory WORDS"""
    if words:
        found = chat.memarch.call("recall_memory", {"query": words, "domain": chat.domain_name})["hits"]
    else:
        found = chat.memarch.call("list_memories", {"domain": chat.domain_name, "limit": 50})["memories"]
    display.show_memories(found, "Nothing relevant is remembered." if words else "Nothing is remembered yet.")


def remember(chat: Conversation, text: str) -> None:
    """Save a fact: /remember TEXT"""
    if not text:
        raise InputError("Say what to remember: /remember TEXT.")
    chat.verdicts.append(chat.memarch.save(text, domain=chat.domain_name))
    display.show_verdict(chat.verdicts[-1].model_dump(mode="json"), "/review")


def undo(chat: Conversation, _: str) -> None:
    """Take back the last fact that this chat saved"""
    saved = [verdict for verdict in chat.verdicts if verdict.outcome in ("stored", "superseded", "historical")]
    if not saved:
        raise InputError("This chat has saved nothing to take back.")
    chat.verdicts.remove(saved[-1])
    restored = chat.memarch.call("undo_save", {"id": saved[-1].id})["restored"]
    display.say(f"Taken back: {saved[-1].text}")
    for one in restored:
        display.say(f"Current again: {one['text']}")


def forget(chat: Conversation, what: str) -> None:
    """Erase a memory for good: /forget ID or WORDS"""
    if not what:
        raise InputError("Say which memory: /forget ID, or /forget WORDS.")
    request = find_memory(chat.memarch, what, chat.domain_name, may_guess=True)
    if receipt := erase(chat.memarch, request, ask=True):
        chat.verdicts = [verdict for verdict in chat.verdicts if verdict.id != request[1]["id"]]
        display.show_receipt(receipt)


def review(chat: Conversation, _: str) -> None:
    """Answer the questions that the gate could not settle"""
    go_through(chat.memarch, chat.memarch.call("list_reviews")["reviews"])


def why(chat: Conversation, _: str) -> None:
    """Show what the last turn recalled and wrote"""
    display.show_explanation(chat.memarch.call("explain_turn", {"thread": chat.thread_name}))


def new(chat: Conversation, _: str) -> None:
    """Start a new thread"""
    chat.thread_name = new_thread_name()
    display.note(f"New thread {chat.thread_name}.")


def thread(chat: Conversation, name: str) -> None:
    """List the threads, or go on with one: /thread NAME"""
    if name:
        known = chat.memarch.call("list_threads", {"domain": chat.domain_name, "limit": 1_000})["threads"]
        chat.thread_name = name
        display.note(f"Now in the {'' if any(one['name'] == name for one in known) else 'new '}thread {name}.")
        return
    for one in chat.memarch.call("list_threads", {"domain": chat.domain_name, "client": CLIENT})["threads"]:
        display.say(
            f"{one['name']}  {display.day(one['last_at'])}  {one['messages']:3} messages  {shorten(one['opening'], 50)}"
        )


def domain(chat: Conversation, name: str) -> None:
    """List the domains, or select or create one: /domain NAME"""
    if name:
        chat.memarch.call("create_domain", {"name": name})
        chat.domain_name = chat.memarch.call("select_domain", {"name": name})["selected"]
        chat.thread_name = new_thread_name()
    for one in chat.memarch.call("list_domains")["domains"]:
        mark = "*" if one["name"] == chat.domain_name else " "
        display.say(f"{mark} {one['name']}  {one['memories']} memories  {one['description']}")


def persona(chat: Conversation, _: str) -> None:
    """Show the persona, and the file in which to edit it"""
    home = Home(chat.memarch.home)
    if not home.read(PERSONA_FILE).strip():
        home.write(PERSONA_FILE, prompts.render("persona") + "\n")
    display.say(home.read(PERSONA_FILE).strip())
    display.note(f"Edit {home.path / PERSONA_FILE}; the next reply uses it.")


def quit_(chat: Conversation, _: str) -> None:
    """Leave"""
    chat.is_over = True


COMMANDS: dict[str, Callable[[Conversation, str], None]] = {
    f"/{command.__name__.rstrip('_')}": command
    for command in (memory, remember, undo, forget, review, why, new, thread, domain, persona, help_, quit_)
}


def run_command(chat: Conversation, line: str) -> None:
    name, _, rest = line.partition(" ")
    command = COMMANDS.get("/quit" if name == "/exit" else name)
    if command is None:
        raise InputError(f"There is no command {name}. /help lists them.")
    command(chat, rest.strip())
