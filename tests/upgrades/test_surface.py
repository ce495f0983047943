from typing import Literal

import pytest
from pydantic import BaseModel, create_model

from tests.upgrades.record_surface import SNAPSHOT, as_text, breaks, from_text, record
from tests.upgrades.surface import inputs, outputs, surface


def test_the_public_surface_is_as_recorded():
    recorded, now = from_text(SNAPSHOT.read_text("utf-8")), surface()
    assert list(breaks(recorded, now)) == [], "This breaks callers. Keep the old form working."
    added = [name for name in now if now[name] != recorded.get(name)]
    assert added == [], "If this is to be supported for good, run `python -m tests.upgrades.record_surface`."


class Place(BaseModel):
    town: str


class Street(Place):
    street: str


def operation(given, answered):
    lines = [*inputs(create_model("In", **given)), *outputs(create_model("Out", **answered))]
    return {"operation": dict(lines)}


@pytest.mark.parametrize(
    ("before", "after", "is_break"),
    [
        ({"text": str}, {}, True),
        ({"text": str}, {"words": str}, True),
        ({"text": str}, {"text": int}, True),
        ({"text": list[str]}, {"text": str}, True),
        ({"text": (str, "")}, {"text": str}, True),
        ({}, {"text": str}, True),
        ({"kind": Literal["a", "b"]}, {"kind": Literal["a"]}, True),
        ({"at": list[Place]}, {"at": list[Street]}, True),
        ({"text": str}, {"text": (str | None, None)}, False),
        ({"kind": list[Literal["a"]]}, {"kind": list[Literal["a", "b"]]}, False),
        ({}, {"at": (Place | None, None)}, False),
    ],
)
def test_an_input_may_only_take_more(before, after, is_break):
    assert bool(list(breaks(operation(before, {}), operation(after, {})))) == is_break


@pytest.mark.parametrize(
    ("before", "after", "is_break"),
    [
        ({"at": list[Street]}, {"at": list[Place]}, True),
        ({"text": str}, {"text": str | None}, True),
        ({"at": list[Place]}, {"at": list[Street]}, False),
        ({"kind": Literal["a"]}, {"kind": Literal["a", "b"]}, False),
    ],
)
def test_an_output_may_only_gain_fields_and_values(before, after, is_break):
    assert bool(list(breaks(operation({}, before), operation({}, after)))) == is_break


def test_recording_adds_and_never_drops(tmp_path):
    (snapshot := tmp_path / "surface.txt").write_text(as_text({"save": {"in text": "string"}}))
    record(snapshot, more := {"save": {"in text": "string"}, "recall": {}})
    with pytest.raises(SystemExit, match="save is gone"):
        record(snapshot, {"recall": {}, "store": {"in text": "string"}})
    assert from_text(snapshot.read_text()) == more
