"""hot > durable > [transcripts] > [catalog]"""

from functools import partial

from langgraph.graph import END, START, StateGraph

from memarch.nodes.ladder import steps
from memarch.nodes.ladder.steps import LadderInput, LadderOutput, LadderState
from memarch.records.catalog import Catalog
from memarch.services import Services


def build_ladder(services: Services, catalog: Catalog) -> StateGraph[LadderState, None, LadderInput, LadderOutput]:
    """Gathers the context for a query, going down a rung only when those above are thin."""
    graph = StateGraph(LadderState, input_schema=LadderInput, output_schema=LadderOutput)
    for node in (steps.hot, steps.durable, steps.transcripts):
        graph.add_node(node.__name__, partial(node, services=services))
    graph.add_node("catalog", partial(steps.catalog, services=services, entries=catalog))

    graph.add_edge(START, "hot")
    graph.add_edge("hot", "durable")
    graph.add_conditional_edges("durable", steps.after_durable, ["transcripts", "catalog", END])
    graph.add_conditional_edges("transcripts", steps.after_transcripts, ["catalog", END])
    graph.add_edge("catalog", END)
    return graph
