"""Answering with the model, and running the tools that it calls."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

import ormsgpack
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.messages import ToolCall as WindowCall

from memarch.llm.chat import Completion, ToolCall
from memarch.nodes.turn.prompt import Prompter
from memarch.nodes.turn.state import TurnState, TurnUpdate, stop_signal, tell, transcript_id
from memarch.nodes.turn.window import budget_of, fit, size_of
from memarch.records.errors import InputError, MemarchError
from memarch.records.events import Event
from memarch.records.tools import Caller, Tool
from memarch.records.verdicts import Verdict

MAX_STEPS = 8
# Arguments that are no JSON object are kept under this name, so that the call can be answered with an error.
UNPARSED = "unparsed_arguments"


def model(state: TurnState, prompter: Prompter) -> TurnUpdate:
    """A failure is noted, not raised, so that the turn still records and remembers what the user said."""
    services = prompter.services
    if not services.model:
        return {"error": "The turn began with a model, and none is set now."}
    budget, system = budget_of(services), prompter.system(state)
    overhead = prompter.overhead(system)
    history = fit(state["messages"], budget.prompt - overhead, services.tokens)
    if not state["steps"] and history[-1].text != state["messages"][-1].text:
        tell(
            Event(
                type="notice", text="Your message is longer than the model's context, so it sees the start and the end."
            )
        )
    had_tools, stop = services.model.takes_tools, stop_signal()
    completion = services.model.stream(
        [system, *history], prompter.tool_specs(), lambda part, text: tell(Event(type=part, text=text)), stop
    )
    if had_tools and not services.model.takes_tools:
        tell(
            Event(
                type="notice",
                text="This model takes no tools. It still gets your memories, and what you say is still kept.",
            )
        )
    if completion.finish_reason == "length":
        tell(Event(type="notice", text="The reply was cut at the model's output limit."))

    calls, error = list(map(_in_window, completion.tool_calls)), completion.error
    if calls and state["steps"] + 1 >= MAX_STEPS:
        calls, error = [], f"The model was still calling tools after {MAX_STEPS} steps, so it was stopped."
    if not (completion.text.strip() or calls or error or stop.is_set() or state["steps"]):
        error = "The model sent an empty reply."
    reasoning = {"reasoning_content": completion.reasoning} if calls and completion.reasoning else {}
    reply = AIMessage(completion.text, tool_calls=calls, additional_kwargs=reasoning)
    sizes = {"context_tokens": overhead + size_of(history, services.tokens), "context_window": budget.window}
    return {
        "messages": [reply] if completion.text or calls else [],
        "steps": state["steps"] + 1,
        "usage": with_usage(state, completion) | sizes,
        "error": error,
        "stopped": stop.is_set() and not completion.finish_reason,
    }


def after_model(state: TurnState) -> Literal["tools", "record"]:
    last = state["messages"][-1]
    return "tools" if isinstance(last, AIMessage) and last.tool_calls else "record"


def tools(state: TurnState, offered: Sequence[Tool]) -> TurnUpdate:
    last = state["messages"][-1]
    assert isinstance(last, AIMessage)
    results, verdicts, deferred = [], list(state["verdicts"]), list(state["deferred"])
    for call in last.tool_calls:
        tell(Event(type="tool", text=call["name"]))
        try:
            tool = _tool_for(call, offered)
            if tool.effect == "destructive":
                # Erasing now would miss this turn's own messages and checkpoints.
                tool.run(call["args"] | {"preview": True}, caller_of(state))
                deferred.append({"name": tool.name, "args": call["args"] | {"preview": False}})
                content = "It will be erased as soon as you have replied."
            else:
                result = tool.run(call["args"], caller_of(state))
                content = result.model_dump_json(exclude_none=True, exclude_defaults=True)
                if isinstance(result, Verdict):
                    verdicts.append(result.model_dump(mode="json"))
                    tell(Event(type="verdict", verdict=result))
            results.append(ToolMessage(content, tool_call_id=call["id"]))
        except MemarchError as error:
            tell(Event(type="notice", text=f"The model's call to {call['name']} failed: {error}"))
            results.append(ToolMessage(f"Error: {error}", tool_call_id=call["id"], status="error"))
    return {"messages": results, "verdicts": verdicts, "deferred": deferred}


def caller_of(state: TurnState) -> Caller:
    return Caller(
        state["client"], is_agent=True, domain=state["domain"], message_id=transcript_id(state, state["asked"])
    )


def with_usage(state: TurnState, completion: Completion) -> dict[str, int]:
    return state["usage"] | {
        "input_tokens": state["usage"].get("input_tokens", 0) + completion.input_tokens,
        "output_tokens": state["usage"].get("output_tokens", 0) + completion.output_tokens,
    }


def _in_window(call: ToolCall) -> WindowCall:
    arguments: Any = None
    with suppress(ValueError, TypeError, RecursionError):
        parsed = json.loads(call.arguments)
        ormsgpack.packb(parsed)  # A checkpoint cannot hold a huge number, half a character or deep nesting.
        arguments = parsed
    return WindowCall(
        id=call.id, name=call.name, args=arguments if isinstance(arguments, dict) else {UNPARSED: call.arguments}
    )


def _tool_for(call: WindowCall, offered: Sequence[Tool]) -> Tool:
    if UNPARSED in call["args"]:
        raise InputError("the arguments are not a valid JSON object.")
    for tool in offered:
        if tool.name == call["name"]:
            return tool
    raise InputError(f"there is no such tool. The tools are {', '.join(tool.name for tool in offered)}.")
