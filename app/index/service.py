"""The index, as other features use it."""

from app.index.ranking.finding import better_projects, find, rank
from app.index.ranking.query import Query, embed, prepare
from app.index.ranking.snippets import highlights
from app.index.status import status
from app.index.store import put, rebuild, remove
from app.index.text.analysis import Analysed, analyse

__all__ = [
    "Analysed",
    "Query",
    "analyse",
    "better_projects",
    "embed",
    "find",
    "highlights",
    "prepare",
    "put",
    "rank",
    "rebuild",
    "remove",
    "status",
]
