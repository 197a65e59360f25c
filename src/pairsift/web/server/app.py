"""A guarded FastAPI application, whose refusals all have the form `{"detail": "the cause"}`."""

import logging
import sqlite3
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from pairsift.core.errors import PairsiftError
from pairsift.core.masking import mask_message
from pairsift.web.server.guard import MAX_BODY_BYTES, Guard

STATIC = Path(__file__).parent / "static"
MAX_FAULTS_NAMED = 5
log = logging.getLogger(__name__)


class Refusal(BaseModel):
    """The answer to a request that was not carried out."""

    detail: str = Field(description="The cause")


def create_app(title: str, token: str | None) -> FastAPI:
    """An application with `/openapi.json` and `/static/`, to which the caller adds routes.

    With a `token`, every request needs it; without, only requests addressed to loopback pass. A body is always read
    as JSON. Pages may use no inline script or style. A route can refuse by raising `PairsiftError`.
    """
    app = FastAPI(
        title=title,
        version=version("pairsift"),
        description=f"Bodies are JSON in UTF-8, of at most {MAX_BODY_BYTES:,} bytes.",
        docs_url=None,  # FastAPI's own pages load their scripts from the network
        redoc_url=None,
        responses={"4XX": {"model": Refusal, "description": "The request was refused"}},
        dependencies=[Depends(HTTPBearer(auto_error=False))] if token else [],  # only so that OpenAPI tells of it
        exception_handlers={
            RequestValidationError: _refuse_invalid,
            HTTPException: _refuse_unroutable,
            PairsiftError: _refuse_explained,
            OSError: _refuse_explained,
        },
    )
    app.add_middleware(Guard, token=token)
    app.mount("/static", StaticFiles(directory=STATIC))
    return app


async def _refuse_invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    """Name each bad field. FastAPI's own answer would repeat the values, with any secret in them."""
    sentences = []
    for fault in error.errors()[:MAX_FAULTS_NAMED]:
        if fault["type"] == "json_invalid":
            return _refusal(400, f"The body is not JSON: {fault['ctx']['error']}, at character {fault['loc'][1]}.")
        name = ".".join(map(str, fault["loc"][1:]))
        message = fault["msg"].removeprefix("Value error, ")
        if name:
            sentences.append(f"{name}: {message}.")
        else:
            sentences.append(f"{message}." if fault["type"] == "value_error" else "The body must be a JSON object.")
    return _refusal(422, " ".join(sentences))


async def _refuse_unroutable(request: Request, error: HTTPException) -> JSONResponse:
    detail = error.detail
    if isinstance(error.__cause__, UnicodeDecodeError):
        detail = "The body is not UTF-8."
    elif isinstance(error.__cause__, RecursionError):
        detail = "The body is nested too deeply."
    elif isinstance(error.__cause__, ValueError):
        detail = f"The body cannot be read as JSON: {error.__cause__}."
    elif error.status_code == 404 and detail == "Not Found":
        detail = "There is no such path. /openapi.json lists them."
    elif error.status_code == 405:
        detail = f"This path does not take {request.method}. /openapi.json lists the methods."
    response = _refusal(error.status_code, detail)
    response.headers.update(error.headers or {})
    return response


async def _refuse_explained(request: Request, error: PairsiftError | OSError) -> JSONResponse:
    """A fault of the disk is the server's, and the client may try again."""
    if isinstance(error, OSError) or isinstance(error.__cause__, OSError | sqlite3.Error):
        log.error("%s", error)
        return _refusal(503, str(error))
    return _refusal(400, str(error))


def _refusal(status: int, cause: str) -> JSONResponse:
    encodable = cause.encode(errors="replace").decode()  # JSON can spell half a surrogate pair, and UTF-8 cannot
    return JSONResponse({"detail": mask_message(encodable)}, status)
