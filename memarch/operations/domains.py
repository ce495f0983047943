"""Domains: separate memories within one home."""

from pydantic import Field

from memarch.operations.definition import Context, operation
from memarch.records.domains import Domain
from memarch.records.errors import InputError
from memarch.records.fields import Arguments, Name, Record
from memarch.text.secrets import redact


class CreateInput(Arguments):
    name: Name
    description: str | None = Field(None, max_length=500)


class SelectInput(Arguments):
    name: Name


class Domains(Record):
    domains: list[Domain]
    selected: str = Field(description="The one that this client uses when it names none.")


@operation("write")
def create_domain(context: Context, asked: CreateInput) -> Domains:
    """Create a domain, or change its description."""
    context.services.stores.domains.create(asked.name, asked.description and redact(asked.description))
    return _domains(context)


@operation("read")
def list_domains(context: Context, asked: Arguments) -> Domains:
    """List the domains, with how much each holds."""
    return _domains(context)


@operation("write")
def select_domain(context: Context, asked: SelectInput) -> Domains:
    """Choose the domain that this client uses from now on, also after a restart. Other clients keep theirs."""
    domains = context.services.stores.domains
    if asked.name not in domains.names():
        raise InputError(f'There is no domain "{asked.name}". There are: {", ".join(domains.names())}.')
    domains.select(context.caller.client, asked.name)
    return _domains(context)


def _domains(context: Context) -> Domains:
    return Domains(
        domains=context.services.stores.domains.described(context.services.clock()), selected=context.domain(None)
    )
