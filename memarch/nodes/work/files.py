"""The files that join a request's context, and the workspace that they are in."""

from collections.abc import Mapping
from pathlib import Path

from memarch.nodes.work.state import WorkState
from memarch.nodes.work.window import MAX_FILES_TOKENS
from memarch.services import Services
from memarch.text.secrets import redact


def for_context(files: Mapping[str, str], services: Services) -> dict[str, str]:
    """Masked, and cut to the most that any model is given, since every checkpoint holds them."""
    share = MAX_FILES_TOKENS // max(len(files), 1)
    return {name: redact(services.tokens.clip(text, share), services.known_secrets) for name, text in files.items()}


def workspace_of(services: Services) -> str:
    """Empty for the home's own, so that work goes on after the home has been moved or restored elsewhere."""
    folder = services.workspace.folder.resolve()
    return "" if folder == _own_workspace(services) else str(folder)


def other_workspace(state: WorkState, services: Services) -> str | None:
    """Why resumed work cannot go on here, if it cannot."""
    if state["workspace"] == workspace_of(services):
        return None
    return f"This work began with --workspace {state['workspace'] or _own_workspace(services)}, and needs it."


def _own_workspace(services: Services) -> Path:
    return services.stores.home.path.resolve() / "workspace"
