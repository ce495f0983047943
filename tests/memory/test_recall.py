import pytest

from memarch import Memarch
from tests.support.homes import texts, write_transcript


def found(memarch, query, **options):
    return [hit.text for hit in memarch.recall(query, **options)]


def searched(memarch, query, **options):
    return memarch.call("search_transcripts", {"query": query, **options})["hits"]


@pytest.fixture
def known(memarch):
    for text in (
        "I moved my laptop to Linux",
        "I'm allergic to shellfish",
        "I have a dog named Rufus",
        "I work at Initech",
    ):
        memarch.save(text)
    return memarch


@pytest.mark.parametrize(
    ("query", "word"), [("which OS do I use?", "Linux"), ("pets", "Rufus"), ("who is the user's employer", "Initech")]
)
def test_a_fact_is_found_with_no_word_in_common(known, query, word):
    assert word in found(known, query)[0]


@pytest.mark.parametrize(
    "query", ["What is the capital of Peru?", "write a haiku about autumn", "what is my shoe size?", ""]
)
def test_nothing_is_recalled_when_nothing_is_relevant(known, query):
    assert found(known, query) == []


@pytest.mark.parametrize(
    "query",
    ['"foo" AND (bar*', "NEAR(a b) OR -x ^y col:z", "'; DROP TABLE memories; --", "\x00%_\\", "x " * 9000],
    ids=range(5),
)
def test_search_syntax_is_just_text(memarch, tmp_path, query):
    memarch.save("My favourite bar is the Foo")
    memarch.call("import_transcripts", {"path": write_transcript(tmp_path / "t.jsonl", "foo and bar", "other things")})
    assert len(searched(memarch, query)) == 2
    assert found(memarch, query) == (["My favourite bar is the Foo"] if "foo" in query else [])


def test_as_of_answers_what_was_true_then(memarch):
    for month, city in enumerate(["Porto", "Ghent", "Oslo"], 2):
        memarch.save(f"I live in {city}", at=f"2026-{month:02}-01")
    answers = [
        found(memarch, "where do I live?", as_of=day) for day in ("2026-01-15", "2026-02-15", "2026-03-15", None)
    ]
    assert answers == [[], ["I live in Porto"], ["I live in Ghent"], ["I live in Oslo"]]


def test_a_fact_answers_to_the_words_of_its_earlier_versions(memarch):
    old = memarch.save("I bank with Monzo")
    new = memarch.save("Went over to Starling", replaces=[old.id])
    assert [hit.id for hit in memarch.recall("Who do I bank with?")] == [new.id]


def test_many_old_versions_do_not_hide_the_current_one(memarch):
    latest = memarch.save("The build number is 100")
    for number in range(101, 180):
        latest = memarch.save(f"The build number is {number}", replaces=[latest.id])
    assert found(memarch, "build number 120") == ["The build number is 179"]


@pytest.mark.parametrize(("setting", "first"), [("importance_weight", "shellfish"), ("recency_weight", "peanuts")])
def test_importance_and_recency_reorder_but_choose_nothing(home, clock, setting, first):
    with Memarch(home, clock, **{setting: 5}) as memarch:
        memarch.save("I'm allergic to shellfish", importance=1, at="2026-01-01")
        memarch.save("I'm allergic to peanuts", importance=0.1)
        memarch.save("I drive a Volvo", importance=1)
        hits = found(memarch, "what am I allergic to?")
    assert (first in hits[0], len(hits)) == (True, 2)


def test_recall_counts_accesses(known):
    known.recall("my dog")
    known.chat("What is my dog called?")
    assert {one["text"]: one["accesses"] for one in known.call("list_memories")["memories"] if one["accesses"]} == {
        "I have a dog named Rufus": 2
    }


def test_last_month_and_in_march_are_ranges(memarch, tmp_path):
    trips = {"2026-03-10": "Lisbon", "2026-04-10": "Vienna", "2026-05-10": "Prague"}
    messages = [{"thread": city, "content": f"I took a trip to {city}", "at": day} for day, city in trips.items()]
    memarch.call("import_transcripts", {"path": write_transcript(tmp_path / "t.jsonl", *messages)})
    for message in messages:
        memarch.save(message["content"], at=message["at"], kind="episodic")
    for when, city in (("last month", "Prague"), ("in March", "Lisbon")):
        assert city in searched(memarch, f"Which trip did I take {when}?")[0]["text"]
        assert city in found(memarch, f"Which trip did I take {when}?")[0]


def test_the_end_of_a_long_message_is_found_and_the_message_comes_once(memarch, tmp_path):
    long = "The weather was mild and the talks were long. " * 100 + "In the end we adopted a greyhound."
    memarch.call("import_transcripts", {"path": write_transcript(tmp_path / "t.jsonl", "I like tea", long, "See you")})
    assert [hit["external_id"] for hit in searched(memarch, "adopting a greyhound")].count("m1") == 1
    assert searched(memarch, "adopting a greyhound")[0]["text"] == long


@pytest.mark.parametrize(("query", "place"), [("成都", 0), ("寿司", 1), ("cafe", 2)])
def test_two_character_words_and_unaccented_spellings_are_found(memarch, tmp_path, query, place):
    lines = ["我去年搬到成都工作了", "昨日は友達と寿司を食べました", "Wir waren im Café", "今天天气很好"]
    memarch.call(
        "import_transcripts",
        {"path": write_transcript(tmp_path / "t.jsonl", *({"content": line, "thread": line} for line in lines))},
    )
    memarch.save(lines[place], distinct=True, kind="episodic")
    assert (searched(memarch, query)[0]["text"], found(memarch, query)) == (lines[place], [lines[place]])


def test_an_old_message_comes_back_marked_with_its_replacement(memarch, tmp_path):
    imported = ["By the way, I use Windows on my laptop these days.", "My sister uses Windows on her laptop."]
    memarch.call("import_transcripts", {"path": write_transcript(tmp_path / "t.jsonl", *imported)})
    memarch.chat("I use Windows on my laptop")
    memarch.chat("I switched my laptop from Windows to Linux")
    marks = {
        hit["text"]: hit["replaced_by"] and hit["replaced_by"]["text"] for hit in searched(memarch, "laptop Windows")
    }
    (current,) = texts(memarch)
    assert marks == {imported[0]: current, imported[1]: None, "I use Windows on my laptop": current, current: None}


def test_transcripts_are_filtered_by_time_and_client(memarch, tmp_path):
    messages = [
        {"content": "tea in January", "at": "2026-01-05"},
        {"content": "tea in March", "at": "2026-03-05"},
        {"content": "tea undated", "at": None},
    ]
    memarch.call("import_transcripts", {"path": write_transcript(tmp_path / "t.jsonl", *messages)})
    memarch.chat("Any tea today?")
    assert [hit["text"] for hit in searched(memarch, "tea", since="2026-02-01", until="2026-04-01")] == ["tea in March"]
    assert [hit["text"] for hit in searched(memarch, "tea", client="python")] == ["Any tea today?"]
    recent = memarch.call("recent_transcripts", {"client": "import", "limit": 2})["messages"]
    assert [message["text"] for message in recent] == ["tea in March", "tea in January"]


def test_pages_cover_every_memory_once(known):
    first = known.call("list_memories", {"limit": 3})
    second = known.call("list_memories", {"limit": 3, "cursor": first["cursor"]})
    assert (sorted(one["text"] for one in first["memories"] + second["memories"]), second["cursor"]) == (
        texts(known),
        None,
    )
