"""Saving and recalling through a registered command, as its client will."""

import os
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import anyio
from mcp import Client, MCPError, StdioServerParameters, types

from memarch.app.api import Memarch
from memarch.records.errors import ToolError, cause_of

# The first save may download the embedding model.
SECONDS = 300


def try_out(entry: Mapping[str, Any], home: Path) -> None:
    """The fact that it saves replaces nothing, and is taken back."""
    fact, saved = f"The trial of this connection is named trial{secrets.randbelow(10**6)}", list[str]()
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("MEMARCH_")}
    target = StdioServerParameters(command=entry["command"], args=entry["args"], env=inherited | entry["env"])

    async def session() -> None:
        async with Client(target, read_timeout_seconds=SECONDS) as client:
            verdict = _data(await client.call_tool("save_memory", {"text": fact, "distinct": True}))
            if verdict["outcome"] != "stored":
                raise ToolError(f"the trial fact was not stored. {verdict['reason']}")
            saved.append(verdict["id"])
            hits = _data(await client.call_tool("recall_memory", {"query": fact}))["hits"]
            if verdict["id"] not in [hit["id"] for hit in hits]:
                raise ToolError("the trial fact was saved, but not recalled.")

    try:
        anyio.run(session)
    except* (OSError, MCPError, ToolError) as failures:
        raise ToolError(f"memarch is registered, but {entry['command']} did not work: {cause_of(failures)}") from None
    finally:
        for memory_id in saved:
            with Memarch(home) as memarch:
                memarch.call("undo_save", {"id": memory_id})


def _data(result: types.CallToolResult) -> Any:
    if result.is_error:
        raise ToolError(" ".join(part.text for part in result.content if isinstance(part, types.TextContent)))
    return result.structured_content
