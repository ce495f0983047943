import json
import sys

from memarch import Memarch
from tests.support.model_server import Say

SERVER = '''
import os
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("shop")

@server.tool()
def stock(item: str) -> str:
    """How many are in stock."""
    if item != "tea":
        raise ToolError("we do not sell that")
    return f"7 tins in {os.environ['BRANCH']}"

server.run()
'''


def test_a_server_in_the_config_supplies_tools_and_a_broken_one_is_named(home, server, monkeypatch, caplog):
    monkeypatch.setenv("TOWN", "Leeds")
    home.mkdir()
    (home / "config.toml").write_text(
        f"[mcp_servers.shop]\ncommand = {json.dumps(sys.executable)}\nargs = {json.dumps(['-c', SERVER])}\n"
        'env = { BRANCH = "${TOWN}" }\n[mcp_servers.broken]\ncommand = "no-such-program"\n'
    )
    server.will(Say(calls=[("shop__stock", {"item": "tea"}), ("shop__stock", {"item": "cars"})]), "Seven.")
    asked = []
    with Memarch(home, model="scripted", base_url=server.url, context_window=32_000) as agent:
        assert (
            agent.chat("Any tea?", approve=lambda approval: asked.append(approval.action) or "thread").text == "Seven."
        )
    offered = {tool["function"]["name"]: tool["function"] for tool in server.requests[0]["tools"]}
    assert offered["shop__stock"]["parameters"]["required"] == ["item"]
    found, missing = (message["content"] for message in server.requests[-1]["messages"][-2:])
    assert (asked, found, "we do not sell that" in missing) == (["shop__stock"], "7 tins in Leeds", True)
    assert 'The MCP server "broken" did not start' in caplog.text
