"""Bringing a database up to this release's format."""

from pathlib import Path

from sqlalchemy import Connection

from memarch.records.errors import StorageError
from memarch.stores.home import Home

FORMAT_VERSION = "0001"


def prepare(home: Home, found: str | None) -> None:
    """What must come before a database of the format `found`, or an empty one, is changed."""
    if found and found > FORMAT_VERSION:
        raise StorageError(f"{home.path} was written by a newer memarch (format {found}). Upgrade memarch.")


def migrate(connection: Connection) -> None:
    # Importing Alembic takes a third of a second, which an up-to-date home is spared.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    command.upgrade(config, FORMAT_VERSION)
