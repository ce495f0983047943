"""intake > recall > [compact] > (model > [tools > model]* | quote) > record > capture > gate > [erase]"""

from collections.abc import Sequence
from functools import partial

from langgraph.graph import END, START, StateGraph

from memarch.graphs.gate import build_gate
from memarch.graphs.ladder import build_ladder
from memarch.nodes.turn import compaction, quoting, remembering, reply, transcript
from memarch.nodes.turn.prompt import Prompter
from memarch.nodes.turn.state import TurnInput, TurnState
from memarch.records.catalog import Catalog
from memarch.records.tools import Tool
from memarch.services import Services


def build_turn(
    services: Services, tools: Sequence[Tool], catalog: Catalog
) -> StateGraph[TurnState, None, TurnInput, TurnState]:
    """One message from the user, its reply, and what is remembered of it."""
    prompter = Prompter(services, tools, catalog)
    graph = StateGraph(TurnState, input_schema=TurnInput)
    graph.add_node("intake", partial(transcript.intake, services=services))
    graph.add_node("recall", build_ladder(services, catalog).compile())
    graph.add_node("compact", partial(compaction.compact, prompter=prompter))
    graph.add_node("model", partial(reply.model, prompter=prompter))
    graph.add_node("tools", partial(reply.tools, offered=tools))
    graph.add_node("quote", partial(quoting.quote, prompter=prompter))
    graph.add_node("record", partial(transcript.record, services=services))
    graph.add_node("capture", partial(remembering.capture, services=services))
    graph.add_node("gate", partial(remembering.gate, services=services, graph=build_gate(services).compile()))
    graph.add_node("erase", partial(remembering.erase, services=services, offered=tools))

    graph.add_edge(START, "intake")
    graph.add_edge("intake", "recall")
    graph.add_conditional_edges(
        "recall", partial(compaction.after_recall, prompter=prompter), ["compact", "model", "quote"]
    )
    graph.add_conditional_edges("compact", partial(compaction.after_compact, prompter=prompter), ["model", "quote"])
    graph.add_conditional_edges("model", reply.after_model, ["tools", "record"])
    graph.add_edge("tools", "model")
    graph.add_edge("quote", "record")
    graph.add_edge("record", "capture")
    graph.add_edge("capture", "gate")
    graph.add_conditional_edges("gate", partial(remembering.after_gate, services=services), ["erase", END])
    graph.add_edge("erase", END)
    return graph
