import pytest

from memarch import InputError
from tests.support.homes import write_transcript


def context(memarch, query, **options):
    return memarch.call("pre_action_context", {"query": query, **options})


def test_transcripts_are_reached_only_when_memory_is_thin(memarch, tmp_path):
    memarch.call(
        "import_transcripts",
        {"path": write_transcript(tmp_path / "t.jsonl", "We picked the blue tiles for the bathroom")},
    )
    memarch.save("I live in Porto")
    assert context(memarch, "Where do I live?")["rungs"] == ["hot", "durable"]
    thin = context(memarch, "Which tiles did we pick?")
    assert thin["rungs"] == ["hot", "durable", "transcripts"]
    assert thin["text"] == '<messages>\n- 2026-05-08 user: "We picked the blue tiles for the bathroom"\n</messages>'


def test_who_the_user_is_comes_with_any_query_and_private_facts_do_not(memarch):
    for text in ("My name is Ines", "I prefer short answers", "I have asthma", "I drive a Volvo"):
        memarch.save(text)
    assert sorted(item["text"] for item in context(memarch, "Explain monads")["items"]) == [
        "I prefer short answers",
        "My name is Ines",
    ]


@pytest.mark.parametrize("budget", [90, 150, 400])
def test_the_context_stays_within_its_budget_and_no_rung_starves_the_next(memarch, budget):
    for n in range(20):
        memarch.call("capture_topic", {"title": f"Garden job {n}"})
        memarch.save(f"I grow tomato variety {n} in my garden", distinct=True)
    found = context(memarch, "What do I grow in my garden?", budget=budget)
    assert found["tokens"] <= budget
    assert any(item["rung"] == "durable" for item in found["items"])


def test_a_topic_is_hot_for_a_day_or_until_it_is_resolved(agent, server, clock):
    agent.call("capture_topic", {"title": "Visa", "note": "sent the form"})
    agent.call("capture_topic", {"title": "visa", "note": "the embassy has it", "status": "waiting_on_other"})
    agent.call("capture_topic", {"title": "Taxes", "status": "blocked", "hours": 72})
    agent.chat("hi")
    assert 'waiting_on_other: "visa: the embassy has it"' in server.system
    assert "sent the form" not in server.system
    clock.advance(hours=25)
    assert [topic["title"] for topic in agent.call("list_topics")["topics"]] == ["Taxes"]
    agent.call("resolve_topic", {"topic": "taxes"})
    assert context(agent, "taxes")["items"] == []


def test_a_question_about_memarch_reaches_the_live_catalog(agent, server):
    agent.call("create_domain", {"name": "choir", "description": "Rehearsals"})
    agent.chat("Which domains do you have?")
    assert "choir: Rehearsals" in server.system
    agent.chat("What does forget_memory do?")
    assert "Erase a memory for good" in server.system


def test_the_catalog_comes_from_the_registries(memarch):
    graphs = {
        entry["name"]: entry["summary"] for entry in memarch.call("system_catalog", {"section": "graphs"})["entries"]
    }
    assert "screen, structure, find_related" in graphs["gate"]
    assert memarch.call("tool_explain", {"name": "forget_memory"})["effect"] == "destructive"
    with pytest.raises(InputError, match="Did you mean: save_memory"):
        memarch.call("tool_explain", {"name": "save_memry"})


def test_the_rungs_are_visible_in_the_turn_graph(memarch):
    assert {"recall:hot", "recall:durable", "recall:transcripts", "recall:catalog"} <= set(
        memarch.graphs.turn.get_graph(xray=True).nodes
    )


def test_why_tells_what_a_turn_found_and_wrote(memarch):
    (old,) = memarch.chat("I live in Porto", thread="t").verdicts
    memarch.chat("I live in Ghent", thread="t")
    memarch.chat("hi", thread="other")
    turn = memarch.call("explain_turn", {"thread": "t"})
    assert [(item["rung"], item["text"], item["fitted"]) for item in turn["found"]] == [
        ("durable", "I live in Porto", True)
    ]
    assert [(one["outcome"], one["text"], one["retired"]) for one in turn["written"]] == [
        ("superseded", "I live in Ghent", [old.id])
    ]
    assert memarch.call("explain_turn", {"back": 2})["message"] == "I live in Porto"
