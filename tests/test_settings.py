import stat
from datetime import datetime

import pytest

from memarch import ConfigError, Memarch, StorageError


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
