"""API keys and channel tokens, encrypted with Fernet. Its key is outside the home, so a copy of that leaks none."""

import json
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path

from memarch.records.errors import ConfigError
from memarch.settings import ChannelName, Settings
from memarch.stores.home import KEYS_FILE, Home, write_private

_KEYRING_ENTRY = ("memarch", "fernet")


class KeyStore:
    """A key is stored under its endpoint's address, and is never offered to another. A token, under its channel."""

    def __init__(self, home: Home) -> None:
        self._home = home

    def get(self, base_url: str) -> str | None:
        token = self._tokens().get(base_url)
        if token is None:
            return None
        from cryptography.fernet import Fernet, InvalidToken

        with self._home.faults(), suppress(InvalidToken, ValueError):
            return Fernet(_existing_fernet_key() or "").decrypt(token).decode()
        raise ConfigError(
            f"The key stored for {base_url} cannot be decrypted here. Enter it again with `memarch setup`."
        )

    def channel_token(self, channel: ChannelName, settings: Settings) -> str | None:
        given = getattr(settings, f"{channel}_token")
        return str(given.get_secret_value()).strip() if given else self.get(channel)

    def names(self) -> list[str]:
        return list(self._tokens())

    def set(self, base_url: str, key: str | None) -> None:
        """None deletes it."""
        from cryptography.fernet import Fernet

        tokens = {name: token for name, token in self._tokens().items() if name != base_url}
        if key is not None:
            with self._home.faults():
                fernet_key = _existing_fernet_key() or _keep_fernet_key(Fernet.generate_key().decode())
            tokens[base_url] = Fernet(fernet_key).encrypt(key.encode()).decode()
        self._home.write(KEYS_FILE, json.dumps(tokens, indent=2))

    def _tokens(self) -> dict[str, str]:
        try:
            return dict(json.loads(self._home.read(KEYS_FILE) or "{}"))
        except (ValueError, TypeError):
            raise ConfigError(f"{self._home.path / KEYS_FILE} is damaged. Delete it and run `memarch setup`.") from None


def _fernet_file() -> Path:
    return user_config_path("memarch") / "fernet.key"


def _existing_fernet_key() -> str | None:
    if _fernet_file().exists():
        return _fernet_file().read_text("ascii").strip()
    import keyring

    with suppress(keyring.errors.KeyringError):
        return keyring.get_password(*_KEYRING_ENTRY)
    return None


def _keep_fernet_key(fernet_key: str) -> str:
    """In the system's keyring, or where there is none, in a private file."""
    import keyring

    with suppress(keyring.errors.KeyringError):
        keyring.set_password(*_KEYRING_ENTRY, fernet_key)
    if _existing_fernet_key() != fernet_key:
        _fernet_file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_private(_fernet_file(), fernet_key)
    return fernet_key
