"""Putting in place what a step takes as given."""

from datetime import timedelta
from pathlib import PurePath

from memarch.records.errors import InputError
from memarch.records.memories import Statement
from memarch.records.messages import Message, message_id
from memarch.records.models import Job
from memarch.replay.cases import Given, GivenMemory, GivenMessage
from memarch.replay.references import memory_with
from memarch.replay.scratch import CLIENT, Scratch

TICK = timedelta(milliseconds=1)


def give(given: Given, scratch: Scratch, domain: str) -> None:
    for memory in given.memories:
        _save(memory, scratch, domain)
    for n, message in enumerate(given.messages):
        _append(message, f"{scratch.now.isoformat()} {n}", scratch, domain)
    for name, text in given.documents.items():
        file = scratch.folder / "documents" / PurePath(name).name
        file.parent.mkdir(exist_ok=True)
        file.write_text(text, "utf-8")
        scratch.call("ingest_documents", {"path": str(file)}, domain)
    for path, content in given.files.items():
        scratch.call("ws_write", {"path": path, "content": content}, domain)
    for n, grade in enumerate(given.grades):
        job = Job(type=grade.type, language=grade.language, complexity=grade.complexity)
        scratch.router.grade(f"{scratch.now.isoformat()} {n}", grade.model, job, grade.score)
    scratch.settle()


def _save(memory: GivenMemory, scratch: Scratch, domain: str) -> None:
    """Through the gate, with its question answered beforehand."""
    replaced = [memory_with(words, scratch.services.stores.memories) for words in memory.replaces]
    at = max([memory.at or scratch.now, *(old.last_stated_at + TICK for old in replaced)])
    answer = {"replaces": [old.id for old in replaced], "distinct": not replaced, "manner": "insisted"}
    statement = Statement.model_validate(dict(memory) | answer | {"at": at, "domain": domain, "client": CLIENT})
    verdict = scratch.core.graphs.save(statement)
    if not verdict.id:
        raise InputError(f'The given memory "{verdict.text}" was not kept. {verdict.reason}')


def _append(message: GivenMessage, key: str, scratch: Scratch, domain: str) -> None:
    placed = {"id": message_id(domain, message.thread, key), "external_id": key, "domain": domain, "client": CLIENT}
    scratch.services.stores.transcripts.append([Message.model_validate(dict(message) | placed)])
