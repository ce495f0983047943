"""Facts and messages that each hold a made-up word, by which they can be traced through searches and files."""

from random import Random

_THINGS = "boat bicycle robot kite garden podcast band novel camper telescope kayak choir".split()
_PEOPLE = "plumber pilot teacher baker nurse driver judge tailor farmer dancer miner sailor".split()
_DEEDS = "painted sold repaired borrowed hid measured washed photographed delivered dropped".split()
_GOODS = "ladder piano carpet lantern barrel mirror saddle anchor blanket engine statue kettle".split()
_PLACES = "harbour market station library bridge school theatre quarry orchard castle".split()


def made_up_word(chance: Random) -> str:
    """It ends in a letter that the stemmer leaves, so the keyword index holds it whole."""
    return "".join(chance.choice("bdfgklmnprtvz") + chance.choice("aeiou") for _ in range(5)) + "k"


def fact_with(word: str, chance: Random) -> str:
    return f"I have a {chance.choice(_THINGS)} named {word.title()}"


def message_with(word: str, chance: Random) -> str:
    person, deed, goods, place = map(chance.choice, (_PEOPLE, _DEEDS, _GOODS, _PLACES))
    return f"The {person} {deed} the {goods} near the {place} in {word.title()}."
