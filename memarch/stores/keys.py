"""API keys, encrypted with Fernet. The Fernet key is kept outside the home folder, so a copy of it leaks none."""

import json
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path

from memarch.records.errors import ConfigError
from memarch.stores.home import KEYS_FILE, Home, write_private

_KEYRING_ENTRY = ("memarch", "fernet")


class KeyStore:
    """Each key is stored under its endpoint's address, and is never offered to another."""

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

    def set(self, base_url: str, key: str) -> None:
        from cryptography.fernet import Fernet

        with self._home.faults():
            fernet_key = _existing_fernet_key() or _keep_fernet_key(Fernet.generate_key().decode())
        token = Fernet(fernet_key).encrypt(key.encode()).decode()
        self._home.write(KEYS_FILE, json.dumps(self._tokens() | {base_url: token}, indent=2))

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
