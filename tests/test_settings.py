import stat
import sys
from datetime import datetime

import pytest

from memarch import ConfigError, InputError, Memarch, StorageError


def model_of(memarch):
    return memarch.call("system_catalog", {"section": "models"})["entries"][0]["summary"]


def write_config(home, text, encoding="utf-8"):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_bytes(text.encode(encoding))


def test_arguments_beat_the_environment_which_beats_the_file(home, monkeypatch):
    write_config(home, 'model = "file"\nprovider = "ollama"\ncontext_window = 3000')
    with Memarch(home) as memarch:
        assert model_of(memarch).startswith("file at")
    monkeypatch.setenv("MEMARCH_MODEL", "environment")
    with Memarch(home) as memarch, Memarch(home, model="argument") as other:
        assert model_of(memarch).startswith("environment at")
        assert model_of(other).startswith("argument at")
        assert "3000 tokens" in model_of(other)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_config_file_saved_on_windows_reads_like_a_clean_one(home, encoding):
    write_config(home, '# für Ollama\r\nmodel = "smol"\r\nprovider = "ollama"\r\n', encoding)
    with Memarch(home) as memarch:
        assert model_of(memarch).startswith("smol at")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('model = "a\nb', "not valid TOML.*line"),
        ('modle = "a"', "modle: unknown name"),
        ('timeout = "soon"', "timeout"),
        ('base_url = "localhost:11434"', "base_url: must be an address"),
        ('api_key = "abc"', "plain text"),
        ('model = "gpt"', "has no endpoint"),
    ],
)
def test_a_broken_config_names_its_fault(home, text, cause):
    write_config(home, text)
    with pytest.raises(ConfigError, match=cause):
        Memarch(home)


def test_a_clock_with_no_zone_is_refused(home):
    with Memarch(home, clock=datetime.now) as memarch, pytest.raises(ConfigError, match="time zone"):
        memarch.save("I live in Porto")


def test_the_home_is_private_even_if_it_was_there_before(home):
    home.mkdir(mode=0o755)
    Memarch(home).close()
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    assert stat.S_IMODE((home / "memory.db").stat().st_mode) == 0o600


def test_somebody_elses_chroma_folder_is_not_taken_over(home):
    (home / "chroma").mkdir(parents=True)
    with pytest.raises(StorageError, match="not memarch's"):
        Memarch(home)


def test_a_file_in_place_of_the_home_is_named(home):
    home.write_text("")
    with pytest.raises(StorageError, match=str(home)):
        Memarch(home)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("database_url", "mysql://kit:sesame@localhost/memarch", "such as postgresql://"),
        ("database_url", "postgresql://kit:open@sesame@localhost/memarch", "percent-encoded"),
        ("database_url", "postgresql://kit:sesame/1@localhost/memarch", "percent-encoded"),
        ("chroma_url", "localhost:8000", "such as http://"),
        ("chroma_url", "http://kit:sesame", "such as http://"),
        ("allowed_hosts", "*", "no scheme, port or wildcard"),
        ("allowed_hosts", "memarch.test:443", "no scheme, port or wildcard"),
        ("host", "everywhere", "IPv4 or IPv6"),
    ],
)
def test_a_bad_address_of_a_server_is_named_without_its_password(home, monkeypatch, name, value, cause):
    monkeypatch.setenv(f"MEMARCH_{name.upper()}", value)
    with pytest.raises(ConfigError, match=f"{name}: .*{cause}") as raised:
        Memarch(home)
    assert "sesame" not in str(raised.value)


@pytest.mark.parametrize("url", ["postgresql://kit:sesame@localhost/m", "postgresql://localhost/m?password=sesame"])
def test_a_database_password_is_refused_in_the_file(home, url):
    write_config(home, f'database_url = "{url}"')
    with pytest.raises(ConfigError, match="password of database_url"):
        Memarch(home)


def test_a_missing_extra_is_named(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(ConfigError, match=r"Install memarch\[postgres\]"):
        Memarch(home, database_url="postgresql://127.0.0.1:1/memarch")


@pytest.mark.embedded
def test_a_running_process_keeps_its_database(memarch, home):
    with pytest.raises(InputError, match="read when memarch starts"):
        memarch.call("set_config", {"name": "database_url", "value": "postgresql://127.0.0.1:1/memarch"})
    write_config(home, 'database_url = "postgresql://127.0.0.1:1/memarch"')
    assert "Start memarch again" in memarch.call("get_config")["fault"]
    assert memarch.save("I live in Porto").outcome == "stored"
