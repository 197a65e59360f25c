"""The application of `pairsift review`, for whichever kind of scan a folder holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, JSONResponse

from pairsift.core.errors import PairsiftError
from pairsift.review.learning import pool
from pairsift.review.session import ChangedElsewhere, ReviewSession
from pairsift.review.sheet_writer import keeping_sheet_current
from pairsift.storage.locations import STAGES
from pairsift.web.group_board import STORY_SCAN, GroupBoard
from pairsift.web.server.app import STATIC, create_app
from pairsift.web.server.review_groups import group_routes
from pairsift.web.server.review_pairs import pair_routes


@contextmanager
def review_app(folder: Path, token: str | None = None) -> Iterator[FastAPI]:
    """The page and the routes for the last scan into an output folder. A folder without a scan is refused at once."""
    app = create_app("pairsift review", token)
    app.exception_handler(ChangedElsewhere)(_refuse_outdated)
    if _last_scan(folder) == STORY_SCAN:
        app.include_router(group_routes(GroupBoard(folder)))
        _serve_page(app, "review-groups.html")
        yield app
    else:
        session = ReviewSession(folder)
        session.progress()  # a sheet that cannot be read is named now, and the first page comes quickly
        app.include_router(pair_routes(session))
        _serve_page(app, "review-pairs.html")
        with keeping_sheet_current(session.review):
            yield app


def _last_scan(folder: Path) -> Path:
    """Which of the stored results that a review can start from is the newest."""
    stored = [path for path in (STORY_SCAN, Path(STAGES, pool.FOLDER)) if (folder / path).is_dir()]
    if not stored:
        raise PairsiftError(
            f"{folder} holds no scan that this version of pairsift can review. Run conflicts, duplicates or stories "
            f"with --out {folder} first; any marks there are kept."
        )
    return max(stored, key=lambda path: (folder / path).stat().st_mtime)


def _serve_page(app: FastAPI, name: str) -> None:
    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / name)


async def _refuse_outdated(request: Request, error: ChangedElsewhere) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 409)
