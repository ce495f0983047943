import pytest


@pytest.mark.parametrize("lead_in", ["Big news, ", "Oh, by the way - ", "FYI: ", "Ok so, guess what, "])
def test_a_lead_in_is_no_part_of_the_fact(memarch, clock, lead_in):
    memarch.chat("I work at Halden Freight")
    clock.advance(days=30)
    memarch.chat(f"{lead_in}I work at Ostrava Glassworks now")
    assert [one["text"] for one in memarch.call("list_memories", {})["memories"]] == [
        "I work at Ostrava Glassworks now"
    ]


def test_the_same_words_stay_when_they_are_a_part_of_the_fact(memarch):
    memarch.chat("Good news podcasts are my favourite thing to listen to")
    assert [one["text"] for one in memarch.call("list_memories", {})["memories"]] == [
        "Good news podcasts are my favourite thing to listen to"
    ]
