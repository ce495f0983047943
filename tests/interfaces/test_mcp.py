import os
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from tests.support.homes import files_with


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_sdk_client_saves_is_refused_replaces_and_forgets(mode, memarch, home):
    async def session():
        target = StdioServerParameters(command=sys.executable, args=["-m", "memarch", "mcp"], env=dict(os.environ))
        async with Client(target, mode=mode, client_info=Implementation(name="editor", version="1")) as client:

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).structured_content

            tools = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
            assert list(tools) == ["save_memory", "recall_memory", "forget_memory"]
            assert (tools["recall_memory"].read_only_hint, tools["forget_memory"].destructive_hint) == (True, True)

            old = await call("save_memory", text="User lives in Zwolle")
            assert (await call("save_memory", text="Thanks, that was helpful!"))["outcome"] == "rejected"
            new = await call("save_memory", text="User moved to Quedlinburg")
            assert (old["outcome"], new["retired"]) == ("stored", [old["id"]])
            assert [hit["id"] for hit in (await call("recall_memory", query="where does the user live?"))["hits"]] == [
                new["id"]
            ]
            (memory,) = memarch.call("list_memories")["memories"]
            assert (memory["client"], memory["source"]) == ("editor", "agent-inferred")

            for tool, arguments, cause in [("save_memory", {}, "text: Field required"), ("reset", {}, "no tool")]:
                refused = await client.call_tool(tool, arguments)
                assert refused.is_error
                assert cause in refused.content[0].text
            assert (await call("forget_memory", id=new["id"]))["remaining"] == []

    anyio.run(session)
    assert files_with(home, "Quedlinburg") == files_with(home, "Zwolle") == []
