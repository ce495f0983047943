"""The files that join a request's context, and the workspace that they are in."""

from collections.abc import Mapping

from memarch.nodes.work.state import WorkState
from memarch.nodes.work.window import MAX_FILES_TOKENS
from memarch.services import Services
from memarch.text.secrets import redact


def for_context(files: Mapping[str, str], services: Services) -> dict[str, str]:
    """Masked, and cut to the most that any model is given, since every checkpoint holds them."""
    share = MAX_FILES_TOKENS // max(len(files), 1)
    return {name: redact(services.tokens.clip(text, share), services.known_secrets) for name, text in files.items()}


def workspace_of(services: Services) -> str:
    return str(services.workspace.folder.resolve())


def other_workspace(state: WorkState, services: Services) -> str | None:
    """Why resumed work cannot go on here, if it cannot."""
    began = state["workspace"]
    return None if began == workspace_of(services) else f"This work began with --workspace {began}, and needs it."
