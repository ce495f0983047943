import pytest

from memarch import InputError
from memarch.interfaces.cli.conversation import Conversation
from memarch.interfaces.cli.slash import run_command
from tests.support.model_server import Say


@pytest.fixture
def typed(agent, capsys):
    chat = Conversation.begin(agent, None, None, yes=True)

    def run(line):
        run_command(chat, line)
        return "".join(capsys.readouterr())

    return run


def test_a_chore_is_added_run_changed_and_removed_from_the_chat(typed, server, workspace):
    (old := workspace / "old.txt").write_text("x")
    added = typed("""/chores add "tidy up" Delete what's [old] --cron '0 8 * * 1' --by junior-coder --tokens 9000""")
    assert """tidy up: Delete what's [old]\n  cron "0 8 * * 1", next""" in added
    assert "no `memarch serve` is running" in added
    server.will(Say(calls=[("ws_delete", {"path": "old.txt"})]), "Deleted.", "All tidy.")
    assert ("All tidy." in typed("/chores run tidy up"), old.exists()) == (True, False)
    assert "every 6h" in typed('/chores set "tidy up" --every 6h')
    typed("/chores disable tidy up")
    assert "by junior-coder, disabled, last run done" in typed("/chores")
    assert "tidy up: The chore is done" in typed("/pulse logs chore")
    typed("/chores remove tidy up")
    assert "There are no chores" in typed("/chores")


def test_the_pulse_is_configured_and_stopped_from_the_chat(typed):
    assert "consolidate  every 1d, next" in typed("/pulse every consolidate 24h")
    assert "health       off" in typed("/pulse every health off")
    assert "The pulse is stopped" in typed("/pulse stop")
    for line, cause in (("/pulse every health soon", "no length of time"), ("/chores run", "Use it like this")):
        with pytest.raises(InputError, match=cause):
            typed(line)
