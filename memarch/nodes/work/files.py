"""The files that join a request's context."""

from collections.abc import Mapping

from memarch.nodes.work.window import MAX_FILES_TOKENS
from memarch.services import Services
from memarch.text.secrets import redact


def as_context(files: Mapping[str, str], services: Services) -> dict[str, str]:
    """Masked, and cut to the most that any model is given, since every checkpoint holds them."""
    share = MAX_FILES_TOKENS // max(len(files), 1)
    return {name: redact(services.tokens.clip(text, share), services.known_secrets) for name, text in files.items()}
