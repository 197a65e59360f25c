"""The application of `pairsift review`, for whichever kind of scan a folder holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, JSONResponse

from pairsift.review.session import ChangedElsewhere, ReviewSession
from pairsift.review.sheet_writer import keeping_sheet_current
from pairsift.web.server.app import STATIC, create_app
from pairsift.web.server.review_pairs import pair_routes


@contextmanager
def review_app(folder: Path, token: str | None = None) -> Iterator[FastAPI]:
    """The page and the routes for the last scan into an output folder. A folder without a scan is refused at once."""
    app = create_app("pairsift review", token)
    app.exception_handler(ChangedElsewhere)(_refuse_outdated)
    session = ReviewSession(folder)
    session.progress()  # a sheet that cannot be read is named now, and the first page comes quickly
    app.include_router(pair_routes(session))
    _serve_page(app, "review-pairs.html")
    with keeping_sheet_current(session.review):
        yield app


def _serve_page(app: FastAPI, name: str) -> None:
    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / name)


async def _refuse_outdated(request: Request, error: ChangedElsewhere) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 409)
