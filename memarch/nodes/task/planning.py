"""Before the work: what the task is, what memory says about it, and its steps."""

import re
from typing import Any, Literal
from uuid import uuid4

from langchain_core.runnables import Runnable
from langgraph.config import get_config
from pydantic import Field, field_validator

from memarch import prompts
from memarch.nodes.task.state import TaskState
from memarch.nodes.work import asking, files
from memarch.nodes.work.prompt import Prompter
from memarch.nodes.work.routing import route_for, routed
from memarch.nodes.work.state import Update, fresh_step, fresh_turn, is_cut_short, notice, tell
from memarch.nodes.work.window import budget_of
from memarch.records.errors import InputError, ModelError
from memarch.records.events import Event
from memarch.records.fields import Record
from memarch.records.models import CHAT, Job
from memarch.records.recalled import Find
from memarch.records.work import Playbook, Step
from memarch.routing.jobs import job_of
from memarch.services import Services
from memarch.text.replies import record_in
from memarch.text.secrets import redact
from memarch.text.sentences import quote, shorten
from memarch.tools.whitelist import words_of

MAX_STEPS = 8
NEEDS_A_MODEL = "A task needs a language model. Run `memarch setup` to add one."
DOER = "You are carrying out a task, and nobody can answer questions meanwhile."


class _Plan(Record):
    steps: list[Step] = Field(min_length=1)
    check: str | None = None

    @field_validator("steps", mode="before")
    @classmethod
    def _takes_bare_titles(cls, steps: object) -> object:
        return [{"title": one} if isinstance(one, str) else one for one in steps] if isinstance(steps, list) else steps


def brief(state: TaskState, services: Services) -> Update:
    if not services.router.roster():
        raise ModelError(NEEDS_A_MODEL)
    goal, client = redact(state["goal"], services.known_secrets), state.get("client", "python")
    if not goal.strip():
        raise InputError("A task needs a goal.")
    named, carried = files.for_context(services.workspace.named_in(goal), services), state.get("carried") or {}
    return (
        fresh_turn()
        | fresh_step("", DOER)
        | {"plan": [], "reports": [], "replans": 0, "setbacks": [], "unchecked": "", "in_view": [], "carried": None}
        | {"known_as": goal, "half_done": [], "workspace": files.workspace_of(services)}
        | carried
        | {
            "goal": goal,
            "query": services.tokens.clip(goal, 400),
            "type": checked_type(state.get("type"), services) or _type_of(goal, bool(state.get("command")), services),
            "command": state.get("command"),
            "command_is_the_users": state.get("command_is_the_users", bool(state.get("command"))),
            "thread": state.get("thread") or str(get_config()["configurable"].get("thread_id", "task")),
            "domain": state.get("domain") or services.stores.domains.selected(client),
            "client": client,
            "asked": state["asked"] if state.get("asked") and "result" not in state else uuid4().hex,
            "named": named,
            "has_read_outside": state.get("has_read_outside", False) or bool(named),
            "budget": budget_of(services.router.smallest_window()).recall,
        }
    )


def checked_type(kind: str | None, services: Services) -> str | None:
    known = services.stores.playbooks.read("blueprints")
    if kind and (kind := re.sub("[ _]", "-", kind.lower()) if kind not in known else kind) not in known:
        raise InputError(f'There is no task type "{kind}". There are: {", ".join(known)}.')
    return kind


def recall(state: TaskState, services: Services, ladder: Runnable[Any, Any]) -> Update:
    found = ladder.invoke({"query": state["query"], "domain": state["domain"], "budget": state["budget"]})
    above = [Find(**find) for find in found["finds"]]
    lessons = services.ladder.lessons(state["query"], state["domain"], state["budget"], above)
    return {"rungs": found["rungs"], "finds": found["finds"] + [find.model_dump(mode="json") for find in lessons]}


def route(state: TaskState, services: Services) -> Update:
    return routed(state, services, state["goal"], state["type"])


def after_route(state: TaskState) -> Literal["plan", "execute"]:
    return "execute" if state["plan"] else "plan"


def plan(state: TaskState, prompter: Prompter) -> Update:
    """Also the replan, which goes to the next model if there is one."""
    services, playbooks = prompter.services, prompter.services.stores.playbooks
    blueprint, specialists = playbooks.read("blueprints").get(str(state["type"])), playbooks.read("specialists")
    update = route_for(job_for(state, None), services, failed_models(state))
    tell(Event(type="progress", text=f"Planning the {state['type']} task with {first_model(update)}."))
    request = prompts.render(
        "plan",
        goal=quote(state["goal"]),
        progress=progress_of(state),
        blueprint=blueprint.body if blueprint else "",
        specialists="\n".join(f"- {name}: {one.description}" for name, one in specialists.items()),
        most=MAX_STEPS,
    )
    seated: Any = dict(state) | update
    asked = asking.ask(seated, prompter, lambda room: request, in_context=True)
    update |= asked.update | {"error": asked.completion.error}
    if update["error"] or update["stopped"]:
        return update
    if (made := record_in(asked.text, _Plan)) is None:
        notice("The model's plan could not be read, so the blueprint's phases are the plan.")
        made = _Plan(steps=_phases(blueprint) or [Step(title="Meet the goal.")])
    steps = [{"title": one.title, "specialist": _known(one.specialist, specialists)} for one in made.steps[:MAX_STEPS]]
    tell(Event(type="progress", text="\n".join(["Plan:", *numbered(steps, len(state["reports"]) + 1)])))
    return update | {"plan": steps, "command": state["command"] or _runnable(made.check, services)}


def after_plan(state: TaskState) -> Literal["execute", "summarize"]:
    return "summarize" if is_cut_short(state) else "execute"


def job_for(state: TaskState, specialist: Playbook | None) -> Job:
    kind = (specialist and specialist.type) or state["type"]
    return Job(**state["job"] | {"type": kind, "sensitive": state.get("private", False)})


def first_model(routing: Update) -> str:
    """A task that resumes may find no model, and its next call then says so."""
    return str(next(iter(routing["route"]), "no model"))


def failed_models(state: TaskState) -> set[str]:
    return {effort["model"] for effort in state["efforts"] if effort["passed"] is False}


def numbered(steps: list[dict[str, Any]], first: int = 1) -> list[str]:
    given = (f" ({step['specialist']})" if step.get("specialist") else "" for step in steps)
    return [
        f"{n}. {shorten(step['title'], 300)}{to}" for n, (step, to) in enumerate(zip(steps, given, strict=True), first)
    ]


def progress_of(state: TaskState) -> str:
    lines = [f"Done: {quote(one['title'])}, with the report {quote(one['report'])}" for one in state["reports"]]
    lines += [f"Files written so far: {quote(', '.join(state['written']))}"] if state["written"] else []
    return "\n".join([*lines, *(f"Still wrong after the last attempt: {quote(fault)}" for fault in state["faults"])])


def _runnable(check: str | None, services: Services) -> str | None:
    if not (check := (check or "").strip()):
        return None
    try:
        words_of(check, services.whitelist())
    except InputError as error:
        notice(f"The check that the model proposed, `{shorten(check, 200)}`, is left out. {error}")
        return None
    return check


def _type_of(goal: str, has_check: bool, services: Services) -> str:
    kind = job_of(goal, services.stores.playbooks.read("blueprints").values(), 0).type
    return kind if kind != CHAT else "code" if has_check else "analysis"


def _phases(blueprint: Playbook | None) -> list[Step]:
    found = re.findall(r"^\d+[.)] +(\S.*)", blueprint.body, re.M) if blueprint else []
    return [Step(title=title[:1_000]) for title in found]


def _known(name: str | None, specialists: dict[str, Playbook]) -> str | None:
    return next((one for one in specialists if name and one in (name, re.sub("[ _]", "-", name.lower()))), None)
