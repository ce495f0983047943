"""The user's standing answers to approvals."""

from pydantic import Field

from memarch.operations.definition import Context, operation
from memarch.records.errors import InputError
from memarch.records.fields import Arguments, Record, Text
from memarch.records.tools import StandingAnswer


class ResetInput(Arguments):
    action: Text | None = Field(None, description="Unset: all of them.")


class Answers(Record):
    answers: list[StandingAnswer]


@operation("read")
def list_approvals(context: Context, asked: Arguments) -> Answers:
    """List what the model may always do, may do in a thread, and may never do."""
    return Answers(answers=context.services.stores.permissions.answers())


@operation("write")
def reset_approvals(context: Context, asked: ResetInput) -> Answers:
    """Withdraw standing answers, so that the model has to ask again."""
    permissions = context.services.stores.permissions
    if asked.action and all(answer.action != asked.action for answer in permissions.answers()):
        raise InputError(f'There is no standing answer about "{asked.action}".')
    permissions.clear_answers(asked.action)
    return Answers(answers=permissions.answers())
