"""The MCP server, over stdio."""

import threading
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anyio
from mcp import types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from memarch import prompts
from memarch.operations.definition import Operation
from memarch.operations.registry import offered_on
from memarch.records.errors import InputError, MemarchError
from memarch.records.tools import Caller

if TYPE_CHECKING:
    from memarch.app.core import Core


class McpServer:
    def __init__(self, home: Path | None) -> None:
        self._home = home
        self._core: Core | None = None
        self._opening = threading.Lock()
        self._operations = {operation.name: operation for operation in offered_on("mcp")}

    def serve(self) -> None:
        """Run until the client closes the connection."""
        try:
            anyio.run(self._serve)
        finally:
            if self._core:
                self._core.close()

    async def _serve(self) -> None:
        server = Server(
            "memarch",
            version=version("memarch"),
            instructions=prompts.render("mcp"),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    async def _list_tools(self, context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_as_tool, self._operations.values())))

    async def _call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        client = context.session.client_params
        caller = Caller(client.client_info.name[:100] if client else "mcp", is_agent=True)
        try:
            return await anyio.to_thread.run_sync(self._call, params.name, params.arguments or {}, caller)
        except MemarchError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)

    def _call(self, name: str, arguments: dict[str, Any], caller: Caller) -> types.CallToolResult:
        if name not in self._operations:
            raise InputError(f'There is no tool "{name}". The tools are {", ".join(self._operations)}.')
        result = self._open().call(name, arguments, caller)
        text = result.model_dump_json(exclude_defaults=True)
        return types.CallToolResult(
            content=[types.TextContent(text=text)], structured_content=result.model_dump(mode="json")
        )

    def _open(self) -> "Core":
        """On the first call, so that the client's handshake does not wait for the stores."""
        with self._opening:
            if self._core is None:
                from memarch.app.core import Core
                from memarch.app.wiring import open_services

                self._core = Core(open_services(self._home, None, {}, None))
            return self._core


def _as_tool(operation: Operation) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=operation.effect == "read",
        destructive_hint=operation.effect == "destructive",
        open_world_hint=False,
    )
    return types.Tool(
        name=operation.name, description=operation.description, input_schema=operation.parameters(), annotations=hints
    )
