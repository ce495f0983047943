"""A LangGraph graph of your own, with a gated memory. It needs no language model.

python examples/langgraph_memory.py
"""

import tempfile
from uuid import uuid4

from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.base import BaseStore

from memarch import Memarch

NAMESPACE = ("users", "42")


def respond(state: MessagesState, *, store: BaseStore) -> dict:
    """This node knows nothing of memarch, and would run on any store."""
    said = state["messages"][-1].text
    if not said.endswith("?"):
        store.put(NAMESPACE, str(uuid4()), {"text": said})
        return {"messages": [("assistant", "Noted.")]}
    known = [item.value["text"] for item in store.search(NAMESPACE, query=said)]
    return {"messages": [("assistant", "; ".join(known) or "I do not know.")]}


builder = StateGraph(MessagesState).add_node(respond).add_edge(START, "respond")

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, Memarch(home) as memory:
        graph = builder.compile(store=memory.as_store(on_verdict=lambda verdict: print(f"  [{verdict.outcome}]")))
        for message in ("I live in Porto", "Thanks!", "I moved to Lisbon", "Where do I live?"):
            print(f"> {message}")
            print(graph.invoke({"messages": [("user", message)]})["messages"][-1].text)
