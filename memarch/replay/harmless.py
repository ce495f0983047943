"""The model's tools as a replay has them: nothing leaves the scratch home."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import BaseModel

from memarch.nodes.work.prompt import START_TASK
from memarch.operations.registry import OPERATIONS
from memarch.records.errors import ArgumentError, MemarchError, ToolError
from memarch.records.tools import Approval, Caller, FilesChanged, Ran, Tool, ToolText
from memarch.replay.script import Script
from memarch.text.calls import FAILED


def harmless(tools: Sequence[Tool], script: Script) -> list[Tool]:
    """memarch's own, and a stand-in for each outside server's tool that the step has a result of."""
    known = {START_TASK, *(tool.name for tool in tools)}
    answered = (call for move in script.step.reply for call in move.calls if call.result is not None or call.refused)
    outside = [
        Tool(name, "A tool of another server.", {"type": "object"}, _not_run, lambda arguments, caller: None, True)
        for name in dict.fromkeys(call.tool for call in answered if call.tool not in known)
    ]
    return [
        replace(tool, run=partial(_run, tool, script), asks=partial(_asks, tool, script)) for tool in (*tools, *outside)
    ]


def stays_inside(name: str) -> bool:
    return name in OPERATIONS and OPERATIONS[name].effect != "external"


def _asks(tool: Tool, script: Script, arguments: Mapping[str, Any], caller: Caller) -> Approval | None:
    """A replay answers no to every question, so only a call that the user refused asks one."""
    call = script.recorded(tool.name, arguments)
    if call and call.refused:
        return Approval(tool=tool.name, action=tool.name, detail="")
    if call and call.result is not None and not (script.live and stays_inside(tool.name)):
        if call.result.startswith(f"{FAILED}Bad input"):
            raise ArgumentError(call.result.removeprefix(FAILED))
    elif stays_inside(tool.name):
        tool.asks(arguments, caller)  # It refuses bad arguments.
    return None


def _run(tool: Tool, script: Script, arguments: Mapping[str, Any], caller: Caller) -> BaseModel:
    call, may_run = script.recorded(tool.name, arguments), stays_inside(tool.name)
    if call is None or call.result is None or (may_run and script.live and call.input != arguments):
        return tool.run(arguments, caller) if may_run else _not_run(arguments, caller)
    if call.result.startswith(FAILED):
        raise ToolError(call.result.removeprefix(FAILED))
    if may_run and issubclass(OPERATIONS[tool.name].output, FilesChanged):
        with suppress(MemarchError):  # Review reads files back, so the scratch workspace gets the change if it can.
            return tool.run(arguments, caller)
    return _ran(call.result) if tool.name == "cmd_run" else ToolText(text=call.result)


def _ran(result: str) -> BaseModel:
    head, _, output = result.partition("\n")
    with suppress(ValueError, TypeError):
        return Ran(**json.loads(head), output=output)
    return ToolText(text=result)


def _not_run(arguments: Mapping[str, Any], caller: Caller) -> BaseModel:
    raise ToolError("This is a replay, which runs no command and reaches no network, and it has no recorded result.")
