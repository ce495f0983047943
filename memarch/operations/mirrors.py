"""The stores that memories are written through to."""

from pydantic import Field

from memarch.operations.definition import Context, operation
from memarch.records.errors import InputError
from memarch.records.fields import Arguments, Name, Record


class Mirrors(Record):
    waiting: dict[str, int] = Field(description="For each mirror, how many memories it has yet to hear of.")


class MirrorName(Arguments):
    name: Name


@operation("read")
def list_mirrors(context: Context, asked: Arguments) -> Mirrors:
    """List the stores that memories are written through to."""
    return Mirrors(waiting=context.services.stores.outbox.waiting())


@operation("write")
def remove_mirror(context: Context, asked: MirrorName) -> Mirrors:
    """Stop queueing changes for a mirror. What it holds stays there."""
    if not context.services.mirroring.remove(asked.name):
        raise InputError(f'There is no mirror "{asked.name}".')
    return Mirrors(waiting=context.services.stores.outbox.waiting())
