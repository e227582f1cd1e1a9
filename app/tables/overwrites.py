"""What an import would overwrite or bring back. The owner is shown that first, and confirms exactly that."""

import hashlib
import marshal
from collections import Counter

from app.core.arguments.jsontext import compact
from app.core.errors import Conflict
from app.core.storage.session import Session
from app.tables.checks import shortened
from app.tables.comparing import identity, spelling
from app.tables.models import Cells, Table
from app.tables.reading import earlier_states
from app.tables.schemas import Overwrite

_MOST_LISTED, _MOST_LISTED_CHARS, _MOST_IN_WORDS = 1000, 1024**2, 10
_DEEDS = (
    "overwrite {} stored cell",
    "delete {} stored row",
    "refill {} emptied cell",
    "bring back {} deleted row",
)
_OVERWRITE, _DELETE, _REFILL, _BRING_BACK = _DEEDS


class Overwrites:
    """Watches the plan of an import into this draft."""

    def __init__(self, draft: Table) -> None:
        self.listed: list[Overwrite] = []
        self._draft, self._chars = draft, 0
        self._counts = Counter[str]()
        # A sum, since the database may give the same rows in another order the next time.
        self._digests = 0
        # By key, packed: the rows that would be added, and the empty cells that would get a value.
        self._added: dict[str, bytes] = {}
        self._filled: dict[str, bytes] = {}

    @property
    def total(self) -> int:
        return self._counts.total()

    @property
    def confirm(self) -> str:
        """Stands for all of them, listed or not, so it stops fitting once the import would overwrite anything else."""
        return hashlib.sha256(f"{self._draft.id} {self._digests}".encode()).hexdigest()[:24]

    @property
    def summary(self) -> str:
        done = (deed.format(f"{n:,}") + "s" * (n != 1) for deed in _DEEDS if (n := self._counts[deed]))
        return f"This import would {' and '.join(done)}"

    def note(self, before: Cells | None, after: Cells | None) -> None:
        key = self._draft.key
        row = (before or after or {}).get(key) if key else None
        if after is None:
            self._list(_DELETE, row, None, before, None)
        elif before is None:
            if key and self._draft.version > 1:
                self._added[identity(row)] = marshal.dumps(after)
        else:
            for column, stored in before.items():
                if stored != (imported := after.get(column)) and identity(stored) not in ("", identity(imported)):
                    self._list(_OVERWRITE, row, column, stored, imported)
            if filled := {name: new for name, new in after.items() if not spelling(before.get(name)) and spelling(new)}:
                self._filled[identity(row)] = marshal.dumps(filled)

    def require_consent(self, session: Session, confirm: str | None) -> None:
        if self._draft.key and (self._added or self._filled):
            self._note_what_comes_back(session, self._draft.key)
        if self.total and confirm != self.confirm:
            raise Unconfirmed(self, outdated=bool(confirm))

    def _note_what_comes_back(self, session: Session, key: str) -> None:
        for earlier in earlier_states(session, self._draft):
            row = identity(earlier.get(key))
            if packed := self._added.pop(row, None):
                self._list(_BRING_BACK, earlier[key], None, None, marshal.loads(packed))
            elif row in self._filled:
                filled = marshal.loads(self._filled[row])
                for column in [name for name in filled if spelling(earlier.get(name))]:
                    self._list(_REFILL, earlier[key], column, None, filled.pop(column))
                self._filled[row] = marshal.dumps(filled)

    def _list(self, deed: str, row: object, column: str | None, stored: object, imported: object) -> None:
        text = compact([row, column, stored, imported])
        self._digests += int.from_bytes(hashlib.sha256(text.encode()).digest())
        self._counts[deed] += 1
        if len(self.listed) < _MOST_LISTED and self._chars < _MOST_LISTED_CHARS:
            self.listed.append(Overwrite(row=row, column=column, stored=stored, imported=imported))
            self._chars += len(text)


class Unconfirmed(Conflict):
    code = "would_overwrite"

    def __init__(self, found: Overwrites, *, outdated: bool) -> None:
        self.found, self.outdated = found, outdated
        named = "; ".join(map(_in_words, found.listed[:_MOST_IN_WORDS]))
        super().__init__(
            f"{'The table or the file has changed since that confirm was given out. ' * outdated}{found.summary}: "
            f"{named}{'; and more' * (found.total > _MOST_IN_WORDS)}. Nothing was written. To go ahead, "
            f"send the file again with confirm={found.confirm}. To add only the new rows, use mode=new."
        )


def _in_words(each: Overwrite) -> str:
    if each.column is None:
        fate = "goes" if each.imported is None else "comes back"
        return f"the row {shortened(each.stored if each.row is None else each.row)} {fate}"
    stored, imported = ("empty" if value is None else shortened(value) for value in (each.stored, each.imported))
    return f"{each.column!r} of {shortened(each.row)} goes from {stored} to {imported}"
