"""brief > recall > route > plan > execute > (the work loop) > verify > (execute | plan) > summarize > grade"""

from collections.abc import Callable, Sequence
from functools import partial

from langgraph.graph import END, START, StateGraph

from memarch.graphs.gate import build_gate
from memarch.graphs.ladder import build_ladder
from memarch.graphs.work import add_work
from memarch.nodes.task import briefing, ending, planning, steps
from memarch.nodes.task.state import TaskInput, TaskState
from memarch.nodes.work.prompt import Prompter
from memarch.records.catalog import Catalog
from memarch.records.tools import Tool
from memarch.services import Services


def build_task(
    services: Services, tools: Callable[[], Sequence[Tool]], catalog: Catalog
) -> StateGraph[TaskState, None, TaskInput, TaskState]:
    """A goal that is planned, done step by step, verified and graded."""
    prompter, ladder = Prompter(services, tools, catalog), build_ladder(services, catalog).compile()
    graph = StateGraph(TaskState, input_schema=TaskInput)
    graph.add_node("brief", partial(briefing.brief, services=services))
    graph.add_node("recall", partial(briefing.recall, services=services, ladder=ladder))
    graph.add_node("route", partial(briefing.route, services=services))
    graph.add_node("plan", partial(planning.plan, prompter=prompter))
    graph.add_node("execute", partial(steps.execute, services=services))
    graph.add_node("verify", partial(steps.verify, services=services))
    graph.add_node("summarize", partial(ending.summarize, prompter=prompter))
    graph.add_node("grade", partial(ending.grade, services=services, gate=build_gate(services).compile()))

    graph.add_edge(START, "brief")
    graph.add_edge("brief", "recall")
    graph.add_edge("recall", "route")
    graph.add_conditional_edges("route", briefing.after_route, ["plan", "execute"])
    graph.add_conditional_edges("plan", planning.after_plan, ["execute", "summarize"])
    graph.add_edge("execute", "model")
    add_work(graph, prompter, lambda state: "verify", ["verify"])
    graph.add_conditional_edges("verify", steps.after_verify, ["execute", "plan", "summarize"])
    graph.add_edge("summarize", "grade")
    graph.add_edge("grade", END)
    return graph
