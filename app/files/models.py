from datetime import datetime

from sqlalchemy import BigInteger, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base, ProjectSlug
from app.core.storage.planning import partial_index


class Blob(Base):
    """Bytes in the store, which every version with that content shares. See `blobs`."""

    __tablename__ = "blobs"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str]


class BlobClaim(Base):
    """Keeps a blob that no version has yet. A backup leaves these out, like the uploads that they belong to."""

    __tablename__ = "blob_claims"
    __table_args__ = ({"info": {"derived": True}},)

    id: Mapped[str] = mapped_column(primary_key=True)
    # None for every blob, while a backup or an export reads them.
    sha256: Mapped[str | None] = mapped_column(index=True)
    expires_at: Mapped[datetime]


class File(Base):
    """Repeats what lists need of the newest version."""

    __tablename__ = "files"
    __table_args__ = (UniqueConstraint("ref", "project"), Index(None, "updated_at", "id"))

    id: Mapped[str] = mapped_column(primary_key=True)
    project: Mapped[str] = mapped_column(ProjectSlug)
    ref: Mapped[str]
    version: Mapped[int]
    name: Mapped[str]
    content_type: Mapped[str]
    size: Mapped[int] = mapped_column(BigInteger)
    sha256: Mapped[str]
    author: Mapped[str] = mapped_column(AgentSlug)
    # Signs download links, so that a reading call can give one out without writing.
    link_secret: Mapped[str]
    created_at: Mapped[datetime]
    updated_at: Mapped[datetime]
    archived_at: Mapped[datetime | None]


class FileVersion(Base):
    __tablename__ = "file_versions"
    __table_args__ = (partial_index(None, "searchable IS NOT NULL", "readers"),)

    file_id: Mapped[str] = mapped_column(ForeignKey(File.id, ondelete="CASCADE"), primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    content_type: Mapped[str]
    size: Mapped[int] = mapped_column(BigInteger)
    sha256: Mapped[str] = mapped_column(ForeignKey(Blob.sha256), index=True)
    author: Mapped[str] = mapped_column(AgentSlug)
    run_key: Mapped[str | None]
    created_at: Mapped[datetime]
    # None until its text has been looked for.
    searchable: Mapped[bool | None]
    # Why there is no text, or not all of it.
    note: Mapped[str | None]
    text: Mapped[str] = mapped_column(deferred=True)
    # Indexed after the text: the other way to read each word that was broken at the end of a line.
    other_spellings: Mapped[str | None] = mapped_column(deferred=True)
    # The value of `extracting.READERS` that the text is from.
    readers: Mapped[int | None]


class Upload(Base):
    __tablename__ = "uploads"
    __table_args__ = ({"info": {"derived": True}},)

    id: Mapped[str] = mapped_column(primary_key=True)
    secret_hash: Mapped[str] = mapped_column(unique=True)
    key_id: Mapped[str]
    author: Mapped[str] = mapped_column(AgentSlug)
    run_id: Mapped[str | None]
    project: Mapped[str] = mapped_column(ProjectSlug)
    ref: Mapped[str]
    name: Mapped[str | None]
    content_type: Mapped[str | None]
    entry_id: Mapped[str | None]
    sources: Mapped[list[str] | None]
    expected_version: Mapped[int | None]
    size: Mapped[int] = mapped_column(BigInteger)
    expires_at: Mapped[datetime]
    # Set by the PUT.
    sha256: Mapped[str | None]
    claim_id: Mapped[str | None]
    # Set by the commit, to answer a repeat of it.
    file_id: Mapped[str | None] = mapped_column(ForeignKey(File.id, ondelete="CASCADE"))
    version: Mapped[int | None]


class Share(Base):
    """A link to one version, for someone who has no key."""

    __tablename__ = "file_shares"

    id: Mapped[str] = mapped_column(primary_key=True)
    file_id: Mapped[str] = mapped_column(ForeignKey(File.id, ondelete="CASCADE"), index=True)
    version: Mapped[int]
    token: Mapped[str] = mapped_column(unique=True)
    label: Mapped[str | None]
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime]
    revoked_at: Mapped[datetime | None]
