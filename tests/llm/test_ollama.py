"""Against a mock. tests/integration has a real server, which cannot pull without a network."""

import pytest

from memarch import Memarch, ModelError


@pytest.fixture
def steps():
    return []


@pytest.fixture
def local(home, server, steps, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server.url.removesuffix("/v1"))
    server.fixed["/api/tags"] = [{"models": [{"name": "smol:latest", "size": 270}]}]
    with Memarch(
        home, model="smol", provider="ollama", context_window=32_000, on_progress=lambda *step: steps.append(step)
    ) as opened:
        yield opened


def test_the_budget_follows_the_context_that_it_really_runs_with(local, server):
    server.fixed["/api/ps"] = [{"models": [{"name": "smol:latest", "context_length": 2_048}]}]
    usage = local.chat("word " * 5_000).usage
    assert usage.context_tokens < usage.context_window == 2_048


def test_a_pull_reports_its_progress_and_its_faults(local, server, steps):
    start = [{"status": "pulling manifest"}, {"status": "pulling 1a", "total": 270, "completed": 90}]
    server.fixed["/api/pull"] = [*start, {"status": "success"}]
    assert local.call("ollama_pull", {"model": "smol"})["models"] == [{"name": "smol:latest", "bytes": 270}]
    assert steps[1] == ("pulling 1a", 90, 270)
    for news, cause in [([{"error": "file does not exist"}], "does not exist"), (start, "cut off")]:
        server.fixed["/api/pull"] = news
        with pytest.raises(ModelError, match=cause):
            local.call("ollama_pull", {"model": "smol"})
