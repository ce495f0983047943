"""config.toml: reading the settings from it, and noticing that it has changed."""

from collections.abc import Mapping
from typing import Any

from memarch.records.defaults import CONFIG_FILE
from memarch.settings import Settings, load_settings, set_in_environment
from memarch.stores.home import KEYS_FILE, Home


class ConfigFile:
    def __init__(self, home: Home, arguments: Mapping[str, Any]) -> None:
        self._home, self._arguments = home, arguments
        self._loaded: object = None
        self.fault: str | None = None  # Why the file's present text is not in use.

    def load(self) -> Settings:
        self._loaded = self._stamp()  # Before reading, so that a write in between is noticed.
        return self.settings_from(self._home.read(CONFIG_FILE))

    def settings_from(self, text: str) -> Settings:
        """What this process would run with if the file held that text."""
        return load_settings(self._home.path, text, self._arguments)

    def has_changed(self) -> bool:
        return self._stamp() != self._loaded

    def overridden(self) -> set[str]:
        """The settings that an argument or a variable fixes, whatever the file says."""
        return (set_in_environment() | self._arguments.keys()) & Settings.model_fields.keys()

    def _stamp(self) -> object:
        return [self._stamp_of(name) for name in (CONFIG_FILE, KEYS_FILE)]

    def _stamp_of(self, name: str) -> object:
        try:
            found = (self._home.path / name).stat()
        except OSError as error:
            return error.errno
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
