"""Readable pages, search and the weather."""

import json
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from memarch.records.errors import InputError, ToolError
from memarch.text.encodings import decode, is_binary, storable
from memarch.tools.fetching import Fetched, Fetcher

PLACES_URL = "https://geocoding-api.open-meteo.com/v1/search"
FORECAST_URL = "https://api.open-meteo.com/v1/forecast"

# WMO weather codes: the first of each run.
_SKIES = {
    0: "clear",
    1: "partly cloudy",
    3: "overcast",
    45: "fog",
    51: "drizzle",
    61: "rain",
    71: "snow",
    80: "rain showers",
    85: "snow showers",
    95: "thunderstorm",
}


def readable(page: Fetched) -> str:
    """A page's main text, without its menus and scripts."""
    if is_binary(page.body):
        raise InputError(f"{page.url} is not text ({page.content_type or 'of no stated type'}).")
    text = decode(page.body)
    if charset := re.search(r"charset=\"?([\w-]+)", page.content_type):
        with suppress(LookupError, UnicodeError):
            text = page.body.decode(charset[1], errors="replace")
    if "html" in page.content_type or text.lstrip()[:15].lower().startswith(("<!doctype html", "<html")):
        import trafilatura

        text = trafilatura.extract(text, output_format="markdown", include_links=True) or trafilatura.html2txt(text)
    return storable(text)


def search(query: str, limit: int) -> list[dict[str, str]]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    try:
        found = DDGS(timeout=15).text(query, max_results=limit, backend="duckduckgo")
    except DDGSException as error:
        raise ToolError(f"The search failed: {error}") from error
    return [{"title": one["title"], "url": one["href"], "snippet": one["body"]} for one in found]


def weather(fetcher: Fetcher, place: str) -> dict[str, Any]:
    """Now and for three days, from Open-Meteo. What follows a comma chooses among places of one name."""
    name, _, region = (part.strip() for part in place.partition(","))
    try:
        places = _get(fetcher, PLACES_URL, name=name, count=10).get("results")
        if not places:
            raise InputError(f'No place called "{name}" was found.')
        labels = [", ".join(filter(None, map(one.get, ("name", "admin1", "country")))) for one in places]
        best = next((n for n, label in enumerate(labels) if region.casefold() in label.casefold()), 0)
        report = _get(
            fetcher,
            FORECAST_URL,
            latitude=places[best]["latitude"],
            longitude=places[best]["longitude"],
            current="temperature_2m,weather_code,wind_speed_10m",
            daily="weather_code,temperature_2m_min,temperature_2m_max",
            timezone="auto",
            forecast_days=3,
        )
        now, daily = report["current"], report["daily"]
        days = zip(*map(daily.get, ("time", "weather_code", "temperature_2m_min", "temperature_2m_max")), strict=True)
        return {
            "place": labels[best],
            "now": f"{_sky(now['weather_code'])}, {now['temperature_2m']} °C, wind {now['wind_speed_10m']} km/h",
            "forecast": [f"{day}: {_sky(code)}, {low} to {high} °C" for day, code, low, high in days],
        }
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ToolError("The weather service's answer could not be read.") from error


def _get(fetcher: Fetcher, url: str, **query: object) -> Any:
    return json.loads(fetcher.get(f"{url}?{urlencode(query)}").body)


def _sky(code: int) -> str:
    return _SKIES[max(first for first in _SKIES if first <= code)]
