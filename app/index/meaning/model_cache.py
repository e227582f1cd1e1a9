"""Models in the Hugging Face cache, which trusts a file that is there, even one that a crash or a copy cut short."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from app.index.meaning.loading import CannotLoad

log = logging.getLogger(__name__)

T = TypeVar("T")

_SHA1_DIGITS, _SHA256_DIGITS = 40, 64


def load_repairing(name: str, load: Callable[[], T]) -> T:
    """If `load` fails and cached files of the model are damaged, they are fetched again and it gets a second try."""
    try:
        return load()
    except Exception:
        if Path(name).is_dir() or not (damaged := list(_damaged_files(name))):
            raise
    from huggingface_hub import hf_hub_download

    for repository, revision, file in damaged:
        log.warning("The cached %s of %s is damaged. Downloading it again.", file, repository)
        try:
            hf_hub_download(repository, file, revision=revision, force_download=True)
        except Exception as error:
            raise CannotLoad("its cached copy is damaged, and could not be downloaded again") from error
    return load()


def _damaged_files(name: str) -> Iterator[tuple[str, str, str]]:
    from huggingface_hub import constants

    # sentence-transformers looks for a name without an owner among its own models.
    for repository in [name] if "/" in name else [name, f"sentence-transformers/{name}"]:
        snapshots = Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}", "snapshots")
        for link in snapshots.glob("*/**/*"):
            if link.is_symlink() and link.exists() and not _matches(link, link.readlink().name):
                revision, *file = link.relative_to(snapshots).parts
                yield repository, revision, "/".join(file)


def _matches(file: Path, checksum: str) -> bool:
    """The cache names a large file by its SHA-256, and a small one by its id in Git."""
    if len(checksum) not in (_SHA1_DIGITS, _SHA256_DIGITS):
        return True
    git_id = hashlib.sha1(b"blob %d\0" % file.stat().st_size, usedforsecurity=False)
    digest = git_id if len(checksum) == _SHA1_DIGITS else hashlib.sha256()
    with file.open("rb") as content:
        return hashlib.file_digest(content, lambda: digest).hexdigest() == checksum
