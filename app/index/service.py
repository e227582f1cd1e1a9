"""The index, as other features use it."""

from app.index.analysis import Analysed, analyse
from app.index.finding import find, rank
from app.index.query import Query, embed, prepare
from app.index.snippets import highlights
from app.index.status import status
from app.index.store import put, rebuild, remove

__all__ = [
    "Analysed",
    "Query",
    "analyse",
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
