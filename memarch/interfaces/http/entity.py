"""Who the agent is."""

import re

from fastapi import APIRouter
from pydantic import Field

from memarch import prompts
from memarch.app.core import Core
from memarch.records.fields import Arguments, Record
from memarch.stores.home import PERSONA_FILE

_NAME = re.compile(r"\b(?:You are|Your name is) (?!(?:an?|the|my)\b)([\w-]+(?: [A-Z][\w-]*)*)(?:[,.]|$)", re.M)


class Entity(Record):
    name: str = Field(description='From the persona\'s "You are NAME," or "Your name is NAME."')
    persona: str


class NewPersona(Arguments):
    persona: str = Field(max_length=20_000, description="Empty: back to the default.")


def entity_routes(core: Core) -> APIRouter:
    routes = APIRouter(tags=["entity"])

    @routes.get("/entity")
    def get_entity() -> Entity:
        """Show the agent's name and persona."""
        persona = core.services.stores.home.read(PERSONA_FILE).strip() or prompts.render("persona")
        return Entity(name=found[1] if (found := _NAME.search(persona)) else "memarch", persona=persona)

    @routes.post("/entity")
    def set_entity(asked: NewPersona) -> Entity:
        """Change the persona. The next reply uses it."""
        core.services.stores.home.write(PERSONA_FILE, asked.persona.strip() + "\n")
        return get_entity()

    return routes
