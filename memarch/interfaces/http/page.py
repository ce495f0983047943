"""The web app's files. They hold nothing of the user's, so they need no token."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

FOLDER = Path(__file__).parents[1] / "web"


def is_public(path: str) -> bool:
    return path in ("/", "/docs", "/openapi.json") or path.startswith("/web/")


def add_page(app: FastAPI) -> None:
    app.add_route("/", lambda request: FileResponse(FOLDER / "index.html"), include_in_schema=False)
    app.add_route("/docs", lambda request: FileResponse(FOLDER / "docs.html"), include_in_schema=False)
    app.mount("/web", StaticFiles(directory=FOLDER))
