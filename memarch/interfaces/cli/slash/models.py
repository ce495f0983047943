"""The slash command for the roster."""

import shlex
from typing import Any

from memarch.interfaces.cli import display
from memarch.interfaces.cli.conversation import Conversation
from memarch.interfaces.cli.slash.words import first_word, one_of, required, value_of
from memarch.records.errors import InputError

_USAGE = (
    "/models add|update NAME KEY=VALUE… | remove NAME | route TEXT | grades | research NAME | ollama [show|pull NAME]"
)
_LISTS = ("strengths", "weaknesses")


def models(chat: Conversation, line: str) -> None:
    """List the roster, or: /models add | update | remove | route | grades | research | ollama"""
    call, (action, rest) = chat.memarch.call, first_word(line)
    if action in ("add", "update", "remove"):
        _show_roster(call(f"{action}_model", _fields(rest)))
    elif action == "route":
        display.show_route(call("route_model", {"message": required(rest, "/models route TEXT")}))
    elif action in ("grades", "performance"):
        lines = [
            f"{one['grade']}  {one['model']}  {one['type']}, {one['language']}  {one['score']:.2f} over {one['jobs']}"
            for one in call("model_performance")["grades"]
        ]
        display.show_lines(lines, "Nothing has been graded yet. Only verified work is.")
    elif action == "research":
        found = call("research_model", _fields(rest))
        display.say(f"{found['asked']} says: {found['notes']}")
        display.say("  ".join(f"{name}: {', '.join(found[name]) or 'none'}" for name in _LISTS))
    elif action == "ollama":
        _ollama(chat, *first_word(rest))
    else:
        one_of(action, ("", "list"), _USAGE)
        _show_roster(call("list_models"))


def _ollama(chat: Conversation, action: str, name: str) -> None:
    if action not in ("", "list"):
        required(name if action in ("show", "pull") else "", "/models ollama [show|pull NAME]")
    result = chat.memarch.call(f"ollama_{action or 'list'}", {"model": name} if name else {})
    if action == "show":
        display.say("\n".join(f"{key}: {value}" for key, value in result.items()))
    else:
        lines = [f"{one['name']}  {one['bytes'] / 10**9:.1f} GB" for one in result["models"]]
        display.show_lines(lines, "Ollama has no models. /models ollama pull NAME gets one.")


def _fields(line: str) -> dict[str, Any]:
    try:
        name, *pairs = shlex.split(required(line, _USAGE))
    except ValueError as error:
        raise InputError(f"That cannot be read: {error}.") from None
    given = {key: value for key, _, value in (pair.partition("=") for pair in pairs)}
    lists = {key: list(filter(None, given[key].split(","))) for key in _LISTS if key in given}
    return (
        {key: value if key in ("model", "api_key") else value_of(value) for key, value in given.items()}
        | lists
        | {"name": name}
    )


def _show_roster(roster: display.Result) -> None:
    lines = []
    for one in roster["models"]:
        notes = [
            one["tier"],
            f"cost {one['cost']:g}",
            *(f"{name}: {' '.join(one[name])}" for name in _LISTS if one[name]),
        ]
        notes += ["may see sensitive memories"] if one["allow_sensitive"] else []
        lines.append(f"{one['name']}  {one['model']} at {one['base_url']}  ({', '.join(notes)})")
    display.show_lines(lines, "There are no models. `memarch setup` or /models add NAME provider=ollama adds one.")
