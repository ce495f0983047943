"""Writing to memory, after the answer has reached the user."""

from collections.abc import Sequence
from typing import Any, Literal

from langchain_core.messages import RemoveMessage
from langchain_core.runnables import Runnable
from langgraph.graph.message import REMOVE_ALL_MESSAGES

from memarch.memory import capture as rules
from memarch.memory.claims import value_terms
from memarch.nodes.turn.reply import caller_of
from memarch.nodes.turn.state import TurnState, TurnUpdate, tell, transcript_id
from memarch.nodes.turn.transcript import rebuilt_window
from memarch.records.errors import InputError
from memarch.records.events import Event
from memarch.records.tools import Tool
from memarch.records.verdicts import Receipt, Verdict
from memarch.services import Services


def capture(state: TurnState, services: Services) -> TurnUpdate:
    """Only the user's own words are read: never the reply, a tool's output or what was recalled."""
    said = next(message.text for message in state["messages"] if message.id == state["asked"])
    read = services.reader.read
    saved = [read(verdict["text"]).wording for verdict in state["verdicts"] if verdict["id"]]

    def is_wanted(one: rules.Captured) -> bool:
        reading = read(one.text)
        # The model may have saved it already, in its own words.
        if any(by.owner == reading.wording.owner and set(value_terms(reading)) <= set(by.terms) for by in saved):
            return False
        # A request to forget tends to restate the fact.
        return one.manner == "insisted" or not state["deferred"]

    return {"captured": [one._asdict() for one in rules.capture(said, services.reader) if is_wanted(one)]}


def gate(state: TurnState, services: Services, graph: Runnable[Any, Any]) -> TurnUpdate:
    asked, reply = transcript_id(state, state["asked"]), transcript_id(state, state["recorded"])
    # A turn that resumes days later still dates its facts by its message.
    origin = {"domain": state["domain"], "client": state["client"], "message_ids": [asked], "at": state["at"]}
    verdicts = list(state["verdicts"])
    for statement in state["captured"]:
        verdict = Verdict.model_validate(graph.invoke(statement | origin)["verdict"])
        verdicts.append(verdict.model_dump(mode="json"))
        tell(Event(type="verdict", verdict=verdict))
    written = [{key: verdict[key] for key in ("outcome", "id", "retired")} for verdict in verdicts]
    with services.stores.transaction():
        services.stores.memories.mention([verdict["id"] for verdict in verdicts if verdict["id"]], reply, stated=False)
        services.stores.traces.put(
            asked, {"budget": state["budget"], "rungs": state["rungs"], "finds": state["finds"], "written": written}
        )
    return {"verdicts": verdicts, "captured": []}


def after_gate(state: TurnState, services: Services) -> Literal["erase", "__end__"]:
    return "erase" if state["deferred"] or services.stores.erasures.count() != state["erasures"] else "__end__"


def erase(state: TurnState, services: Services, offered: Sequence[Tool]) -> TurnUpdate:
    """Run the forgets that the model asked for. The window may hold what they, or another process, erased."""
    for call in state["deferred"]:
        tool = next(tool for tool in offered if tool.name == call["name"])
        try:
            receipt = tool.run(call["args"], caller_of(state))
        except InputError:  # It is gone already: asked for twice, or this turn has resumed.
            continue
        if isinstance(receipt, Receipt):
            tell(Event(type="receipt", receipt=receipt))
    services.stores.checkpoints.erase([state["thread"]])
    window = rebuilt_window(state, services)
    return {
        "messages": [RemoveMessage(REMOVE_ALL_MESSAGES), *window],
        "recorded": window[-1].id if window else "",
        "summary": "",
        "query": "",
        "deferred": [],
        "verdicts": [],
    }
