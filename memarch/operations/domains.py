"""Domains: separate memories within one home."""

from pydantic import Field

from memarch.operations.definition import Context, operation
from memarch.records.domains import Domain
from memarch.records.errors import InputError
from memarch.records.fields import Arguments, Name, Record


class CreateInput(Arguments):
    name: Name
    description: str | None = Field(None, max_length=500)


class SelectInput(Arguments):
    name: Name


class Domains(Record):
    domains: list[Domain]
    selected: str = Field(description="The one that this client uses when it names none.")


@operation("write", "mcp:domains")
def create_domain(context: Context, asked: CreateInput) -> Domains:
    """Create a domain, or change its description."""
    description = asked.description and context.redacted(asked.description)
    context.services.stores.domains.create(context.domain(asked.name), description)
    return _domains(context)


@operation("read", "mcp:domains")
def list_domains(context: Context, asked: Arguments) -> Domains:
    """List the domains, with how much each holds."""
    return _domains(context)


@operation("write", "mcp:domains")
def select_domain(context: Context, asked: SelectInput) -> Domains:
    """Choose the domain that this client uses from now on, also after a restart. Other clients keep theirs."""
    if asked.name not in (names := context.domains()):
        raise InputError(f'There is no domain "{asked.name}". There are: {", ".join(names)}.')
    context.services.stores.domains.select(context.caller.client, asked.name)
    return _domains(context)


def _domains(context: Context) -> Domains:
    described, allowed = context.services.stores.domains.described(context.services.clock()), set(context.domains())
    return Domains(domains=[one for one in described if one.name in allowed], selected=context.domain(None))
