import json

import pytest

from memarch import InputError, Memarch
from tests.support.commands import cli_here
from tests.support.homes import texts, write_transcript


@pytest.fixture
def exported(memarch, tmp_path):
    memarch.chat("I use Windows on my laptop", thread="first")
    memarch.chat("I moved my laptop to Linux", thread="second")
    memarch.call("create_domain", {"name": "work", "description": "The day job"})
    cat, work = memarch.save("My cat is called <b>Ünal</b>"), memarch.save("We deploy on Fridays", domain="work")
    memarch.call("link_memories", {"source": cat.id, "target": work.id, "type": "interrupts"})
    memarch.call("capture_topic", {"title": "Tax return"})
    memarch.call(
        "import_transcripts", {"path": write_transcript(tmp_path / "t.jsonl", "the quokka", "I own a theremin")}
    )
    memarch.forget(memarch.save("I own a theremin").id)
    (tmp_path / "notes.md").write_text("The boiler is serviced in March.")
    memarch.call("ingest_documents", {"path": str(tmp_path / "notes.md")})
    memarch.call("export_memory", {"path": str(tmp_path / "out")})
    return tmp_path / "out"


def all_of(memarch):
    views = [
        ("list_domains", {}),
        ("traverse_links", {}),
        ("list_topics", {}),
        ("list_threads", {}),
        ("list_documents", {}),
    ]
    views += [("list_memories", {"history": True, "domain": name}) for name in ("general", "work")]
    views += [("read_transcript", {"thread": name}) for name in ("first", "second", "t1")]
    return [memarch.call(*view) for view in views]


def test_an_export_restores_whole_into_an_empty_home(memarch, exported, clock, tmp_path):
    with Memarch(tmp_path / "new", clock) as restored:
        assert restored.call("import_transcripts", {"path": str(exported)})["restored"]
        assert all_of(restored) == all_of(memarch)
        assert restored.call("import_transcripts", {"path": str(exported)})["imported"] == 0
        assert all_of(restored) == all_of(memarch)
        assert [hit.text for hit in restored.recall("Which OS do I use?")] == ["I moved my laptop to Linux"]
        assert restored.call("search_transcripts", {"query": "quokka"})["hits"][0]["text"] == "the quokka"
        assert restored.save("I moved my laptop to macOS").outcome == "superseded"
        forgotten = write_transcript(tmp_path / "u.jsonl", "I own a theremin", thread="u")
        restored.call("import_transcripts", {"path": forgotten, "facts": True})
        assert "I own a theremin" not in texts(restored)


def test_the_facts_are_readable_and_markup_in_them_is_inert(exported):
    (markdown,) = (file.read_text() for file in exported.glob("*.md"))
    assert markdown.index("Linux") < markdown.index("No longer current") < markdown.index("Windows")
    assert r"\<b>Ünal" in markdown


def test_into_a_used_home_the_facts_go_through_the_gate(exported, clock, tmp_path):
    with Memarch(tmp_path / "used", clock) as used:
        used.save("I moved my laptop to macOS")
        assert not used.call("import_transcripts", {"path": str(exported)})["restored"]
        assert texts(used) == ["I moved my laptop to macOS", "My cat is called <b>Ünal</b>"]
        assert texts(used, domain="work") == ["We deploy on Fridays"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: lines[:-3], "cut off"),
        (lambda lines: [json.dumps(json.loads(lines[0]) | {"version": 99}), *lines[1:]], "newer"),
    ],
)
def test_a_damaged_or_newer_export_restores_nothing(exported, tmp_path, damage, cause):
    file = exported / "memarch.jsonl"
    file.write_text("\n".join(damage(file.read_text().splitlines())) + "\n")
    with Memarch(tmp_path / "new") as empty:
        with pytest.raises(InputError, match=cause):
            empty.call("import_transcripts", {"path": str(file)})
        assert texts(empty, history=True) == []


def test_an_export_overwrites_nothing(exported):
    assert "exists already" in cli_here("export", exported, status=1).stderr
