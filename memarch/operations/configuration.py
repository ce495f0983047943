"""Showing and changing the settings."""

from contextlib import suppress

import tomlkit
from pydantic import Field, JsonValue
from tomlkit.exceptions import TOMLKitError

from memarch.llm.providers import model_in_settings
from memarch.operations.definition import Context, operation
from memarch.records.defaults import CONFIG_FILE
from memarch.records.errors import InputError
from memarch.records.fields import Arguments, Name, Record
from memarch.settings import Settings, load_settings, parse_config


class SetInput(Arguments):
    name: Name
    value: JsonValue = Field(None, description="Unset: back to the default.")


class Config(Record):
    settings: dict[str, JsonValue] = Field(description="With keys and the variables of MCP servers masked.")
    workspace: str


@operation("read")
def get_config(context: Context, asked: Arguments) -> Config:
    """Show the settings that this process runs with."""
    return _shown(context.services.settings)


@operation("write")
def set_config(context: Context, asked: SetInput) -> Config:
    """Change a setting in config.toml, and show the settings that the next start will have."""
    home = context.services.stores.home
    if asked.name not in Settings.model_fields:
        raise InputError(f'There is no setting "{asked.name}". There are: {", ".join(Settings.model_fields)}.')
    if asked.name == "home" or asked.name.endswith("api_key"):
        raise InputError(f"{asked.name} cannot be in {CONFIG_FILE}. Set MEMARCH_{asked.name.upper()} instead.")
    config = parse_config(home.path, home.read(CONFIG_FILE))
    with suppress(KeyError):
        del config[asked.name]
    try:
        config.update({} if asked.value is None else {asked.name: asked.value})
    except TOMLKitError as error:
        raise InputError(f"That value cannot be written to {CONFIG_FILE}: {error}.") from None
    settings = load_settings(home.path, tomlkit.dumps(config), {})
    model_in_settings(settings)  # A model with no endpoint would keep memarch from starting.
    home.write(CONFIG_FILE, tomlkit.dumps(config))
    return _shown(settings)


def _shown(settings: Settings) -> Config:
    values = settings.model_dump(mode="json")
    for server in values["mcp_servers"].values():
        server["env"] = dict.fromkeys(server["env"], "…")
    return Config(settings=values, workspace=str(settings.workspace_folder))
