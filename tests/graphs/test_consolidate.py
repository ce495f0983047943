import json

import pytest

from memarch import ModelError
from tests.support.homes import files_with, texts, write_transcript
from tests.support.model_server import Fail

DEPLOYS = [
    "The Friday deploy of Zephyrine failed on a missing migration",
    "Another Zephyrine deploy failed because a migration was missing",
    "The Zephyrine deploy broke on a migration again. Next time run the migrations first.",
]
REPLY = json.dumps(
    {
        "facts": [
            {"text": "User maintains a service called Zephyrine", "episodes": [1, 2]},
            {"text": "User is a pilot", "episodes": []},
        ],
        "lessons": [{"text": "Run Zephyrine's migrations before deploying", "episodes": [3]}],
    }
)


def save_deploys(memarch):
    memarch.save("Went to a jazz concert", kind="episodic")
    return [memarch.save(text, kind="episodic", at=f"2026-05-0{n}").id for n, text in enumerate(DEPLOYS, 1)]


def distilled(memarch):
    return {one["kind"]: one for one in memarch.call("list_memories")["memories"] if one["client"] == "consolidation"}


def test_related_episodes_give_facts_and_lessons_that_cite_them_and_keep_their_dates(agent, server):
    episodes = save_deploys(agent)
    server.will(REPLY)
    result = agent.call("consolidate")
    assert (result["clusters"], result["model_calls"], len(result["verdicts"])) == (1, 1, 2)
    assert "jazz" not in server.prompt
    fact, lesson = distilled(agent)["semantic"], distilled(agent)["reflective"]
    assert (fact["at"][:10], lesson["at"][:10], fact["source"]) == ("2026-05-02", "2026-05-03", "agent-inferred")
    links = agent.call("traverse_links", {"id": fact["id"], "depth": 1})["links"]
    assert {link["target"] for link in links} == set(episodes[:2])
    assert agent.call("consolidate")["model_calls"] == 0


def test_a_run_that_fails_is_taken_up_again(agent, server):
    save_deploys(agent)
    server.will(Fail(401, "no"), REPLY)
    with pytest.raises(ModelError):
        agent.call("consolidate")
    assert agent.call("consolidate")["clusters"] == 1


def test_with_no_model_it_quotes(memarch):
    save_deploys(memarch)
    memarch.call("consolidate")
    assert distilled(memarch)["reflective"]["text"] == "Next time run the migrations first."


def test_an_often_recalled_episode_is_enough_on_its_own(memarch):
    memarch.save("Fixed the boiler with the landlord. I live in Porto.", kind="episodic")
    assert memarch.call("consolidate")["clusters"] == 0
    for _ in range(2):
        memarch.recall("fixing the boiler")
    memarch.call("consolidate")
    assert "I live in Porto." in texts(memarch)


def test_old_news_cannot_replace_new(memarch, tmp_path):
    memarch.save("I live in Ghent", at="2026-05-20")
    old = ["I live in Porto.", "I live in Porto. Any tips for the weekend?", "I live in Porto. Is it expensive?"]
    memarch.call("import_transcripts", {"path": write_transcript(tmp_path / "t.jsonl", *old)})
    assert memarch.call("consolidate")["verdicts"][0]["outcome"] == "historical"
    assert texts(memarch) == ["I live in Ghent"]


def test_forgetting_an_episode_takes_what_was_distilled_from_it(agent, server, home):
    episodes = save_deploys(agent)
    server.will(REPLY)
    agent.call("consolidate")
    assert agent.forget(episodes[2]).erased["memories"] == 2
    assert list(distilled(agent)) == ["semantic"]
    assert files_with(home, "before deploying") == []


def test_topics_that_have_run_out_are_cleared(memarch, clock):
    memarch.call("capture_topic", {"title": "Visa"})
    clock.advance(days=2)
    assert [memarch.call("consolidate")["expired"] for _ in range(2)] == [1, 0]
