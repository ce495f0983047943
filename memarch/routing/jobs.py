"""Reading a request for its type, language and complexity, with no model call."""

import re
from collections.abc import Iterable

from memarch.records.models import CHAT, Complexity, Job
from memarch.records.work import Playbook
from memarch.text.words import has_cjk, stem, words

READ_CHARS = 4_000

_LANGUAGES = {
    "python": r"python|pytest|django|flask|pandas|\w\.py",
    "typescript": r"typescript|\w\.tsx?",
    "javascript": r"javascript|node\.?js|npm|\w\.[mc]?jsx?",
    "rust": r"rust|cargo (?:test|build)|\w\.rs",
    "go": r"golang|in go|go (?:module|test|package)|\w\.go",
    "java": r"java|maven|gradle",
    "cpp": r"c\+\+|\w\.(?:cpp|cc|hpp)",
    "c": r"in c|\w\.c",
    "sql": r"sql|postgres|sqlite",
    "shell": r"bash|shell script|\w\.sh",
}
_NAMES_LANGUAGE = {name: re.compile(rf"(?:\b|(?=\w\.))(?:{cues})(?![\w+])", re.I) for name, cues in _LANGUAGES.items()}
_SPOKEN = {
    "spanish": frozenset("el la los las una que por para con como del es".split()),
    "german": frozenset("der die das und ist nicht ein eine mit fur ich bitte".split()),
}
_HARD = re.compile(
    r"\b(?:architect|concurren|distributed|race condition|deadlock|migrat|redesign|refactor|optimi[sz]|prove|proof"
    r"|security|scalab|trade-?offs?|end[- ]to[- ]end|from scratch|whole|entire|in[- ]depth|thorough|rigorous|compiler)",
    re.I,
)
_PART = re.compile(r"^\s*(?:[-*]|\d+[.)])\s|\b(?:and then|then|also|after that|finally)\b|;", re.I | re.M)


def job_of(request: str, blueprints: Iterable[Playbook], tokens: int, kind: str | None = None) -> Job:
    """`kind` is the type, where the caller knows it."""
    text = request[:READ_CHARS]
    language = next((name for name, pattern in _NAMES_LANGUAGE.items() if pattern.search(text)), None)
    return Job(
        type=kind or _type(text, blueprints, is_about_code=bool(language) or "```" in text),
        language=language or _spoken(text),
        complexity=_complexity(text, tokens),
        tokens=tokens,
    )


def _type(text: str, blueprints: Iterable[Playbook], is_about_code: bool) -> str:
    """The blueprint with the most cues in the text. A longer cue counts for more, and so does one that opens it."""
    stems, scores = _stems(text), {CHAT: 0.5}
    for blueprint in blueprints:
        found = [(cue, place) for cue in map(_stems, blueprint.cues) if (place := stems.find(cue)) >= 0]
        scores[blueprint.name] = sum(len(cue.split()) + 0.6 * (place == 0) for cue, place in found)
    scores["code"] = scores.get("code", 0) + 1.2 * is_about_code
    return max(scores, key=scores.__getitem__)


def _stems(text: str) -> str:
    return f" {' '.join(map(stem, words(text)))} "


def _spoken(text: str) -> str:
    if has_cjk(text):
        return "japanese" if re.search("[\u3040-\u30ff]", text) else "chinese"
    said = set(words(text))
    return next((name for name, small in _SPOKEN.items() if len(said & small) >= 2), "english")


def _complexity(text: str, tokens: int) -> Complexity:
    signs = len({found.lower() for found in _HARD.findall(text)})
    points = 2 * signs + min(len(_PART.findall(text)), 4) // 2 + (tokens > 60) + (tokens > 1_500)
    return "hard" if points >= 4 else "medium" if points else "easy"
