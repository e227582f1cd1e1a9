"""Models in the Hugging Face cache, which trusts a file that is there, even one that a crash or a copy cut short."""

import errno
import hashlib
import json
import logging
from collections.abc import Callable, Iterator
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar

from app.index.meaning.loading import CannotLoad

log = logging.getLogger(__name__)

T = TypeVar("T")

SAFETENSORS = "model.safetensors"
UNWRITABLE = "the Hugging Face cache (HF_HOME) cannot be written to"

_SHA1_DIGITS, _SHA256_DIGITS = 40, 64
_UNWRITABLE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EEXIST)
_FULL = (errno.ENOSPC, errno.EDQUOT)


class ModelFiles:
    """The files of a model in a folder, or on Hugging Face."""

    def __init__(self, name: str) -> None:
        folder = Path(name).expanduser()
        self._folder = folder if folder.is_dir() else None
        self._repository = name if "/" in name else f"sentence-transformers/{name}"

    def path(self, file: str) -> Path:
        if not (found := self._find(file)):
            raise CannotLoad(f"it has no {file}")
        return found

    def json(self, file: str, or_else: Any = None) -> Any:
        found = self.path(file) if or_else is None else self._find(file, optional=True)
        return json.loads(found.read_bytes()) if found else or_else

    def _find(self, file: str, *, optional: bool = False) -> Path | None:
        if self._folder:
            return self._folder / file if (self._folder / file).is_file() else None
        # The weights are fetched after the settings, so a setting that is not beside them does not exist.
        if optional and self._cached(SAFETENSORS):
            return self._cached(file)
        from huggingface_hub import hf_hub_download

        try:
            return self._cached(file) or Path(hf_hub_download(self._repository, file))
        except Exception as error:
            # A mirror's 404 comes wrapped in another error.
            answer = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
            if optional and getattr(answer, "status_code", None) == HTTPStatus.NOT_FOUND:
                return None
            otherwise = "it could not be downloaded from Hugging Face: check its name, and the network"
            raise CannotLoad(cache_problem(error) or otherwise) from error

    def _cached(self, file: str) -> Path | None:
        """The cache is believed without asking the hub, which keeps vectors comparable and starts quick offline."""
        from huggingface_hub import try_to_load_from_cache

        cached = try_to_load_from_cache(self._repository, file)
        return Path(cached) if isinstance(cached, str) else None


def cache_problem(error: BaseException | None) -> str | None:
    """What is wrong with the cache's folder, if the error comes from that."""
    while error:
        if isinstance(error, OSError) and error.errno in _FULL:
            return "the disk with the Hugging Face cache (HF_HOME) is full"
        # A firewall's refusal has the same numbers, and names no file.
        if isinstance(error, OSError) and error.errno in _UNWRITABLE and error.filename:
            return UNWRITABLE
        error = error.__cause__
    return None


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
