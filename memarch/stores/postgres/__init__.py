"""The stores on a PostgreSQL server. The modules in here need the `postgres` extra."""

from importlib.util import find_spec

from memarch.records.errors import ConfigError


def require_extra() -> None:
    if not (find_spec("psycopg") and find_spec("psycopg_pool") and find_spec("langgraph.checkpoint.postgres")):
        raise ConfigError(
            "database_url is set, but the libraries for PostgreSQL are missing. Install memarch[postgres]."
        )
