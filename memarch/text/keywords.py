"""The key phrases of a text, by RAKE: runs of content words, scored by how often their words occur in company."""

import re
from collections import Counter
from itertools import groupby

from memarch.text.words import has_cjk, is_stop_word, words

MAX_PHRASE_WORDS = 3
MAX_CHARS = 100_000

_BREAK = re.compile(r"[^\w\s'’-]|\n")


def keywords(text: str, limit: int) -> list[str]:
    phrases: list[tuple[str, ...]] = []
    for fragment in _BREAK.split(text[:MAX_CHARS]):
        for is_content, group in groupby(words(fragment), _is_content):
            run = list(group) if is_content else []
            size = 1 if has_cjk(fragment) else MAX_PHRASE_WORDS
            phrases += (tuple(run[start : start + size]) for start in range(0, len(run), size))
    counts = Counter(word for phrase in phrases for word in phrase)
    company = Counter(word for phrase in phrases for word in phrase * len(phrase))
    # Plain RAKE favours any long phrase, so one that recurs is counted for more.
    scores = {
        phrase: repeats**0.75 * sum(company[word] / counts[word] ** 0.75 for word in phrase) / len(phrase)
        for phrase, repeats in Counter(phrases).items()
    }
    return [" ".join(phrase) for phrase in sorted(scores, key=lambda phrase: -scores[phrase])[:limit]]


def _is_content(word: str) -> bool:
    return len(word) > 1 and not word.isdigit() and not is_stop_word(word) and word != "user"
