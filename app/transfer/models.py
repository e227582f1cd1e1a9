from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import Base


class Imported(Base):
    """What an entry or file was last imported from. Edits made in Orbit since then do not count as a change."""

    __tablename__ = "imports"

    subject_id: Mapped[str] = mapped_column(primary_key=True)
    # A hash of the folder and the path, which together can be too long for an index, then one of the project that
    # it was imported into. Rows of release 1.0.0 have only the first.
    origin: Mapped[str] = mapped_column(index=True)
    # Its full path, for `orbit import`. Rows of release 1.0.0 have only its name.
    folder: Mapped[str]
    path: Mapped[str]
    sha256: Mapped[str]
    # Whatever lets the importing machine tell the very file from a copy of it.
    stamp: Mapped[str | None]
