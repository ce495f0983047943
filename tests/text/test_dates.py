from datetime import date

import pytest

from memarch.text.dates import period_in

TODAY = date(2026, 1, 14)  # a Wednesday


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("I moved yesterday", "2026-01-13", "2026-01-13"),
        ("what did I do last month?", "2025-12-01", "2025-12-31"),
        ("last week", "2026-01-05", "2026-01-11"),
        ("last Wednesday", "2026-01-07", "2026-01-07"),
        ("three days ago", "2026-01-11", "2026-01-11"),
        ("in the past two weeks", "2025-12-31", "2026-01-14"),
        ("on 8th May, 2023", "2023-05-08", "2023-05-08"),
        ("in February 2024", "2024-02-01", "2024-02-29"),
        ("2025-03-09", "2025-03-09", "2025-03-09"),
        ("Gestern bin ich umgezogen", "2026-01-13", "2026-01-13"),
        ("我昨天搬家了", "2026-01-13", "2026-01-13"),
    ],
)
def test_a_phrase_becomes_a_range_of_days(text, first, last):
    period = period_in(text, TODAY)
    assert (str(period.first), str(period.last)) == (first, last)


@pytest.mark.parametrize("text", ["I may use port 8080", "we march on", "on 31 February", "it listens on 2024"])
def test_verbs_ports_and_impossible_days_are_no_dates(text):
    assert period_in(text, TODAY) is None


def test_a_month_with_no_year_matches_that_month_of_any_year():
    may = period_in("what happened in May?", TODAY)
    assert may.days_from(date(2023, 5, 20)) == 0
    assert may.days_from(date(2023, 8, 20)) > 60
