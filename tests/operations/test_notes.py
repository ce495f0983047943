"""Text that is stored beside the facts, and so does not pass the gate."""

import pytest

from memarch import InputError, Memarch
from tests.support.homes import files_with

KEY = "plain-words-as-a-key"


def test_a_key_that_is_known_only_from_the_settings_is_stored_in_no_note(home, server):
    with Memarch(home, model="scripted", base_url=server.url, api_key=KEY) as agent:
        city, dog = agent.save("I live in Porto").id, agent.save("I have a dog named Rufus").id
        agent.call("link_memories", {"source": city, "target": dog, "type": KEY, "description": f"See {KEY}"})
        agent.call("create_domain", {"name": "work", "description": f"Uses {KEY}"})
        agent.call("open_project", {"name": f"rotate {KEY}", "goal": KEY})
        agent.call("note_decision", {"text": KEY})
        agent.call("capture_topic", {"title": KEY, "note": KEY})
        for change in ({"summary": KEY}, {"tags": [KEY]}):
            with pytest.raises(InputError, match="holds a secret"):
                agent.call("annotate_memory", {"id": city, **change})
    assert files_with(home, KEY) == []
