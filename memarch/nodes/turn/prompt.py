"""What goes to the model besides the conversation: persona, recalled context, summary and tools."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import SystemMessage

from memarch import prompts
from memarch.memory.ladder import as_context
from memarch.nodes.turn.state import TurnState
from memarch.nodes.turn.window import budget_of, size_of
from memarch.records.catalog import Catalog
from memarch.records.recalled import Find, Recalled
from memarch.records.tools import Tool
from memarch.services import Services
from memarch.stores.home import PERSONA_FILE
from memarch.text.sentences import quote


@dataclass(frozen=True)
class Prompter:
    services: Services
    tools: Sequence[Tool]
    catalog: Catalog

    def recalled(self, state: TurnState) -> list[Recalled]:
        finds = [Find(**find) for find in state["finds"] if find["fitted"]]
        entries = self.catalog() if "catalog" in state["rungs"] else []
        with self.services.stores.reading():
            return self.services.ladder.load(finds, state["domain"], entries)

    def system(self, state: TurnState) -> SystemMessage:
        retired = {memory_id for verdict in state["verdicts"] for memory_id in verdict["retired"]}
        context = as_context([item for item in self.recalled(state) if item.id not in retired])
        if summary := state.get("summary"):
            context += f"\n<summary_of_this_thread>\n{quote(summary)}\n</summary_of_this_thread>"
        return self._system(context)

    def tool_specs(self) -> list[dict[str, Any]]:
        model = self.services.model
        offered = self.tools if model and model.takes_tools else []
        return [
            {
                "type": "function",
                "function": {"name": one.name, "description": one.description, "parameters": one.parameters},
            }
            for one in offered
        ]

    def overhead(self, system: SystemMessage) -> int:
        tokens = self.services.tokens
        return size_of([system], tokens) + tokens.count(json.dumps(self.tool_specs()))

    def room_for_history(self) -> int:
        """What is left however much is recalled and summarised."""
        budget = budget_of(self.services)
        return budget.prompt - self.overhead(self._system("")) - budget.recall - budget.summary

    def _system(self, context: str) -> SystemMessage:
        services = self.services
        persona = services.stores.home.read(PERSONA_FILE).strip() or prompts.render("persona")
        return SystemMessage(
            prompts.render(
                "system",
                persona=services.tokens.clip(persona, budget_of(services).persona),
                today=f"{services.clock():%A, %Y-%m-%d}",
                context=context,
            )
        )
