"""Recalling memories: relevance chooses them, and importance and recency reorder them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from memarch.llm.embeddings import Vectors
from memarch.memory.lexicon import attributes, weights
from memarch.memory.reading import Reader, Reading
from memarch.memory.search import Match, Query, Search
from memarch.records.fields import MAX_TEXT_CHARS, Clock
from memarch.records.memories import Hit, Memory
from memarch.settings import Settings
from memarch.stores.bundle import Stores
from memarch.stores.passages import Sort
from memarch.text.dates import Period, period_in
from memarch.text.words import terms

CANDIDATES = 30
MAX_CANDIDATES = 2_000
RECENCY_LOSS_A_DAY = 0.01
RECENCY_FLOOR = 0.1
EVENT_IN_PERIOD = 2.5
FACT_IN_PERIOD = 0.5
SORTS: tuple[Sort, ...] = ("fact", "episode")


@dataclass(frozen=True)
class FactSearch:
    stores: Stores
    search: Search
    reader: Reader
    clock: Clock
    settings: Settings

    def find(self, text: str, domains: Sequence[str], limit: int, as_of: datetime | None = None) -> list[Hit]:
        """The relevant memories that hold now, or held at `as_of`. Nothing, when none is relevant."""
        now, settings = as_of or self.clock(), self.settings
        memories, signals = self.candidates(text, domains, limit, as_of)
        if not memories:
            return []
        learned = weights("relevance")
        log_odds = signals @ learned["weights"] + learned["bias"]
        if period := period_in(text, now.date()):
            log_odds += [_period_shift(memory, period) for memory in memories]
        scored = []
        for memory, relevance in zip(memories, (1 / (1 + np.exp(-log_odds))).tolist(), strict=True):
            if relevance >= settings.min_relevance:
                age = max((now - memory.last_stated_at).total_seconds() / 86_400, 0)
                recency = max(RECENCY_FLOOR, 1 - RECENCY_LOSS_A_DAY * age)
                mix = settings.relevance_weight * relevance + settings.importance_weight * memory.importance
                scored.append((mix + settings.recency_weight * recency, relevance, memory))
        best = sorted(scored, key=lambda one: -one[0])[:limit]
        doubted = self.stores.reviews.in_doubt([memory.id for _, _, memory in best]) if best else set()
        return [
            Hit(**dict(memory), score=round(score, 4), relevance=round(relevance, 4), in_doubt=memory.id in doubted)
            for score, relevance, memory in best
        ]

    def candidates(
        self, text: str, domains: Sequence[str], limit: int, as_of: datetime | None
    ) -> tuple[list[Memory], Vectors]:
        """Memories that were true at the time, and a row of relevance signals for each."""
        now, matches = self.clock(), dict[str, Match]()
        asked = self.reader.read(text[:MAX_TEXT_CHARS])
        period = period_in(text, (as_of or now).date())
        for domain in domains:
            # "Which OS do I use?" shares no word with "I moved to Linux", but both are about the same attribute.
            nearby = self.stores.memories.about(domain, asked.attribute, limit=10)
            nearby += self.stores.memories.during(domain, period, limit=CANDIDATES) if period else []
            for sort in SORTS:
                if query := self.search.query(sort, domain, text):
                    ids = self._true_candidates(query, nearby, max(CANDIDATES, limit), as_of)
                    matches |= self.search.matches(query, ids)
        memories = self.stores.memories.get(matches)
        best = max((match.cosine or 0 for match in matches.values()), default=0)
        return memories, np.array([list(_signals(asked, one, matches[one.id], best)) for one in memories], np.float32)

    def _true_candidates(self, query: Query, nearby: list[str], breadth: int, as_of: datetime | None) -> list[str]:
        """History stays in the index, so a fact with many old versions takes a wider look."""
        while True:
            found = self.search.candidates(query, breadth, breadth)
            true = self.stores.memories.true_at([*found, *nearby], self.clock(), as_of)
            if len(true) >= min(len(found), CANDIDATES) // 2 or breadth >= min(query.shelf.size, MAX_CANDIDATES):
                return true
            breadth *= 4


def _period_shift(memory: Memory, period: Period) -> float:
    """To the log odds. An event belongs to its day, while a lasting fact holds whenever it was said."""
    is_inside = not period.days_from(memory.claim.day or memory.valid_from.date())
    if memory.kind == "episodic" or memory.claim.attribute in ("past_event", "focus"):
        return EVENT_IN_PERIOD if is_inside else -EVENT_IN_PERIOD / 2
    return FACT_IN_PERIOD * is_inside


def _signals(asked: Reading, memory: Memory, match: Match, best_cosine: float) -> Iterator[float]:
    cosine, has_vector = match.cosine or 0.0, match.cosine is not None
    shared = [asked.rarity[term] for term in match.terms if term in asked.rarity]
    cover = sum(shared) / max(sum(asked.rarity.values()), 0.01)
    names = list(attributes())
    same_attribute = (
        asked.attribute_odds[names.index(memory.claim.attribute)] if memory.claim.attribute in names else 0.0
    )
    yield from (has_vector, cosine, min(cosine, 0.3), (cosine - best_cosine) * has_vector)
    for signal in (cover, max(shared, default=0), match.keywords, float(np.sqrt(same_attribute))):
        yield from (signal * has_vector, signal * (not has_vector))
    yield bool(asked.wording.names) and asked.wording.names.isdisjoint(match.terms)
    yield memory.claim.subject != "user" and not set(terms(memory.claim.subject)) & {
        *asked.wording.terms,
        *asked.wording.people,
    }
