"""Checking the stores, the files, the models, the sandbox and the grades."""

from typing import get_args

from pydantic import Field

from memarch.operations.definition import Context, operation
from memarch.records.fields import Arguments, Record
from memarch.records.health import Finding, Status


class HealthInput(Arguments):
    fix: bool = Field(False, description="First make the repairs that lose nothing.")


class Health(Record):
    status: Status = Field(description="The worst of the findings.")
    findings: list[Finding]
    fixed: list[Finding] = Field(description="What was wrong before the repairs, and is not now.")


@operation("write")
def check_health(context: Context, asked: HealthInput) -> Health:
    """Check the stores, the settings, the blueprints, the sandbox, the grades and each model, whose endpoint is asked
    for its list. Changes nothing without `fix`."""
    from memarch.pulse.setup_checks import check_models, check_setup
    from memarch.pulse.store_checks import check_stores, repair
    from memarch.pulse.work_checks import check_work

    services = context.services
    findings, fixed = list(check_stores(services)), []
    if asked.fix and (fixable := [one for one in findings if one.fixable]):
        for one in fixable:
            repair(services, one.check)
        findings = list(check_stores(services))
        fixed = [one for one in fixable if not any(left.fixable and left.check == one.check for left in findings)]
    can_read = any(one.check == "database" and one.status == "ok" for one in findings)
    findings += check_setup(services)
    if can_read:
        findings += [*check_models(services), *check_work(services)]
    return Health(
        status=max((one.status for one in findings), key=get_args(Status).index), findings=findings, fixed=fixed
    )
