"""The models of an Ollama server."""

from pydantic import AliasChoices, Field

from memarch.llm.ollama import Ollama
from memarch.llm.providers import preset_url
from memarch.operations.definition import Context, operation
from memarch.records.fields import Arguments, Name, Record


class ModelInput(Arguments):
    model: Name = Field(validation_alias=AliasChoices("model", "name"))  # Ollama itself takes either.


class Installed(Record):
    name: str
    bytes: int


class AllInstalled(Record):
    models: list[Installed]


class Shown(Record):
    family: str
    parameter_size: str
    quantization_level: str
    capabilities: list[str]
    trained_context: int | None
    running_context: int | None = Field(description="What it really runs with. Null while it is not loaded.")


@operation("read")
def ollama_list(context: Context, asked: Arguments) -> AllInstalled:
    """List the models that Ollama has."""
    return AllInstalled.model_validate({"models": _ollama(context).installed()})


@operation("read")
def ollama_show(context: Context, asked: ModelInput) -> Shown:
    """Show one of Ollama's models."""
    ollama = _ollama(context)
    return Shown(**ollama.show(asked.model), running_context=ollama.running_context(asked.model))


@operation("external")
def ollama_pull(context: Context, asked: ModelInput) -> AllInstalled:
    """Have Ollama download a model, with progress."""
    ollama = _ollama(context)
    ollama.pull(asked.model, context.on_progress)
    return AllInstalled.model_validate({"models": ollama.installed()})


def _ollama(context: Context) -> Ollama:
    """The one that the roster uses, or else the usual one."""
    used = (model.base_url for model in context.services.router.roster() if model.provider == "ollama")
    return Ollama(next(used, preset_url("ollama")))
