"""The routes with which the review page reads groups of problems and changes them. Each answers once it is on disk."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from pairsift.web.group_board import Board, GroupBoard

MAX_NAME_CHARACTERS = 300


class Name(BaseModel):
    name: str


class Renaming(BaseModel):
    name: str = Field(max_length=MAX_NAME_CHARACTERS)
    seen: str = Field(description="The name that the page showed")


class Dismissal(BaseModel):
    dismissed: bool


class Merger(BaseModel):
    into: int | None = Field(description="Null to separate the group again")
    seen: int | None = Field(None, description="The group that the page showed it to be merged into")


def group_routes(board: GroupBoard) -> APIRouter:
    router = APIRouter(prefix="/groups")

    @router.get("")
    def list_groups(
        search: str = "", app: str | None = None, dismissed: bool = False, length: Annotated[int, Query(ge=1)] = 50
    ) -> Board:
        """Give the largest groups that match."""
        return board.board(search, app, dismissed, length)

    @router.put("/{number}/name")
    def put_name(number: int, change: Renaming) -> Name:
        """Rename a group, and give the name as it was stored."""
        return Name(name=board.rename(number, change.name, change.seen))

    @router.put("/{number}/dismissed", status_code=204)
    def put_dismissed(number: int, change: Dismissal) -> None:
        """Keep a group out of the report, or bring it back."""
        board.dismiss(number, change.dismissed)

    @router.put("/{number}/merged", status_code=204)
    def put_merged(number: int, change: Merger) -> None:
        """Merge a group into another of its app, or separate it."""
        board.merge(number, change.into, change.seen)

    return router
