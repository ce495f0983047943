"""route > [compact] > (model > [tools > model]* | quote)"""

from functools import partial

from langgraph.graph import END, START, StateGraph

from memarch.nodes.rerun import steps
from memarch.nodes.turn import choosing, compaction, quoting
from memarch.nodes.turn.state import TurnState
from memarch.nodes.work import answering
from memarch.nodes.work.calling import Calls
from memarch.nodes.work.prompt import Prompter


def build_rerun(prompter: Prompter, stand_in: steps.StandIn) -> StateGraph[TurnState]:
    """The part of a turn that answers, without the nodes that recall, record and remember."""
    calls = Calls(prompter)
    graph = StateGraph(TurnState)
    graph.add_node("route", partial(steps.route, services=prompter.services))
    graph.add_node("compact", partial(compaction.compact, prompter=prompter))
    graph.add_node("model", partial(answering.model, prompter=prompter, calls=calls))
    graph.add_node("tools", partial(steps.tools, calls=calls, stand_in=stand_in))
    graph.add_node("quote", partial(quoting.quote, prompter=prompter))

    answers = ["model", "quote"]
    graph.add_edge(START, "route")
    graph.add_conditional_edges("route", partial(choosing.after_route, prompter=prompter), ["compact", *answers])
    graph.add_conditional_edges("compact", choosing.after_compact, answers)
    graph.add_conditional_edges("model", steps.after_model, ["tools", END])
    graph.add_conditional_edges("tools", steps.after_tools, ["tools", "model", END])
    graph.add_edge("quote", END)
    return graph
