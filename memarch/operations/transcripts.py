"""Importing, searching and reading conversations."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from pydantic import Field

from memarch.operations.definition import Context, UserPath, operation
from memarch.records.errors import InputError
from memarch.records.fields import Arguments, Limit, Moment, Name, Query, Record
from memarch.records.messages import Message, MessageFilter, MessageHit, MessageHits, Thread
from memarch.records.shown import ids_shown_by
from memarch.text.secrets import redact

IMPORTED_AT_ONCE = 500
PROBLEMS_SHOWN = 10
AGENT_CHARS = 1_200


class ImportInput(Arguments):
    path: UserPath
    domain: Name | None = None
    wait: bool = Field(True, description="Return only once the messages are embedded. Keyword search works at once.")


class Imported(Record):
    imported: int
    skipped: int = Field(description="Empty, already stored, or forgotten.")
    failed: int
    problems: list[str] = Field(description="Why the first lines that failed did.")


class _Filtered(Arguments):
    domain: Name | None = None
    limit: Limit = 10
    since: Moment | None = None
    until: Moment | None = None
    client: Name | None = Field(None, description="Only messages that came through this client.")

    @property
    def only(self) -> MessageFilter:
        return MessageFilter(since=self.since, until=self.until, client=self.client)


class SearchInput(_Filtered):
    query: Query


class RecentInput(_Filtered):
    pass


class ReadInput(Arguments):
    thread: Name
    domain: Name | None = None
    start: int = Field(1, ge=1, le=10**9, description="The position of the first message.")
    limit: Limit = 50


class ThreadsInput(Arguments):
    domain: Name | None = None
    limit: Limit = 20
    client: Name | None = None


class Messages(Record):
    messages: list[MessageHit]


class Threads(Record):
    threads: list[Thread]


@operation("write")
def import_transcripts(context: Context, asked: ImportInput) -> Imported:
    """Import a JSON Lines transcript. Secrets are masked, and importing it again adds nothing."""
    from memarch.importers.native import read_messages
    from memarch.memory.tombstones import without_forgotten

    services = context.services
    if services.stores.home.keeps(asked.path):
        raise InputError(f"{asked.path} is one of memarch's own stores, not a transcript.")
    items = read_messages(asked.path, context.domain(asked.domain))
    counts, problems = Counter[str](), list[str]()
    while batch := list(islice(items, IMPORTED_AT_ONCE)):
        messages = [item for item in batch if isinstance(item, Message)]
        problems += [str(item) for item in batch if not isinstance(item, Message)][: PROBLEMS_SHOWN - len(problems)]
        masked = [
            one.model_copy(update={"text": redact(one.text, services.known_secrets)})
            for one in messages
            if one.text.strip()
        ]
        with services.stores.transaction():
            added = services.stores.transcripts.append(without_forgotten(masked, services.stores.erasures))
        counts.update(imported=added, skipped=len(messages) - added, failed=len(batch) - len(messages))
        context.on_progress("Reading", counts.total(), 0)
    context.on_progress("Reading", counts.total(), counts.total())
    context.index(asked.wait)
    return Imported(imported=counts["imported"], skipped=counts["skipped"], failed=counts["failed"], problems=problems)


@operation("read", "model")
def search_transcripts(context: Context, asked: SearchInput) -> MessageHits:
    """Search past conversations. A message with `replaced_by` is out of date."""
    services = context.services
    services.indexer.keep_up()
    with services.stores.reading():
        found = services.messages.find(asked.query, context.domain(asked.domain), asked.limit, asked.only)
        messages = [one.message for one in found]
        if context.caller.is_agent:  # A long message would fill its context, so it gets the passage that matched.
            spans = [
                one.match.span if one.match and len(one.message.text) > AGENT_CHARS else (0, AGENT_CHARS)
                for one in found
            ]
            messages = [
                one.model_copy(update={"text": one.text[slice(*span)]})
                for one, span in zip(messages, spans, strict=True)
            ]
        result = MessageHits(hits=_marked(context, messages, [one.score for one in found]))
        hidden = context.hidden_among(ids_shown_by(result))
    return MessageHits(hits=[hit for hit in result.hits if not hidden & {hit.id, (hit.replaced_by or hit).id}])


@operation("read")
def recent_transcripts(context: Context, asked: RecentInput) -> Messages:
    """List the latest messages, newest first."""
    messages = context.services.stores.transcripts.latest(context.domain(asked.domain), asked.limit, asked.only)
    return Messages(messages=_marked(context, messages))


@operation("read")
def read_transcript(context: Context, asked: ReadInput) -> Messages:
    """Read a thread's messages in order."""
    transcripts, domain = context.services.stores.transcripts, context.domain(asked.domain)
    if not transcripts.tail(domain, asked.thread, 1):
        raise InputError(f'There is no thread "{asked.thread}" in the domain "{domain}".')
    messages = transcripts.at_positions(domain, asked.thread, range(asked.start, asked.start + asked.limit))
    return Messages(messages=_marked(context, messages))


@operation("read")
def list_threads(context: Context, asked: ThreadsInput) -> Threads:
    """List threads, the one last active first."""
    return Threads(
        threads=context.services.stores.transcripts.threads(context.domain(asked.domain), asked.limit, asked.client)
    )


def _marked(context: Context, messages: Sequence[Message], scores: Sequence[float] = ()) -> list[MessageHit]:
    replacements = context.services.corrections.replacements(messages)
    return [
        MessageHit(
            **dict(message), score=round(scores[n], 4) if scores else None, replaced_by=replacements.get(message.id)
        )
        for n, message in enumerate(messages)
    ]
