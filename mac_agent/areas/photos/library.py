"""Reads the photo library's metadata through PhotoKit."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Any

from mac_agent import skipped
from mac_agent.context import Context
from mac_agent.macos.frameworks import error_text, from_ns_date, load, ns_date, permission_state, pool, prompt
from mac_agent.permissions import Permission, PermissionState
from mac_protocol.errors import NotFound, Unreadable

MAX_COUNTED = 50_000
# Only these smart albums are offered, which leaves out Hidden, Recently Deleted and the owner's own smart albums.
_STANDARD_ALBUMS = {
    "Animated": "Animated",
    "Bursts": "Bursts",
    "Cinematic": "Cinematic",
    "DepthEffect": "Portrait",
    "Favorites": "Favorites",
    "LivePhotos": "Live Photos",
    "LongExposures": "Long Exposure",
    "Panoramas": "Panoramas",
    "RAW": "RAW",
    "RecentlyAdded": "Recently Added",
    "Screenshots": "Screenshots",
    "SelfPortraits": "Selfies",
    "SlomoVideos": "Slo-mo",
    "Timelapses": "Time-lapse",
    "UserLibrary": "Recents",
    "Videos": "Videos",
}


@dataclass(frozen=True)
class Album:
    id: str
    title: str
    english: str  # a standard album's name, whatever the Mac's language
    shared: bool


@dataclass(frozen=True)
class Photo:
    id: str
    taken: datetime | None
    kind: str  # photo, live_photo, screenshot or video
    seconds: float
    favorite: bool
    width: int
    height: int


@dataclass(frozen=True)
class Filter:
    earliest: datetime | None
    latest: datetime | None
    favorites_only: bool
    media_type: str | None


@dataclass(frozen=True)
class Found:
    photos: list[Photo]
    total: int
    exact: bool = True


def _probe(_: Context) -> PermissionState:
    kit = load("Photos")
    return permission_state(kit.PHPhotoLibrary.authorizationStatusForAccessLevel_(kit.PHAccessLevelReadWrite))


def _request(_: Context) -> None:
    kit = load("Photos")
    prompt(partial(kit.PHPhotoLibrary.requestAuthorizationForAccessLevel_handler_, kit.PHAccessLevelReadWrite))


PHOTOS = Permission("Photos", "Photos", _probe, _request)


def albums() -> list[Album]:
    with pool():
        kit, found = _kit(), []
        standard = {
            getattr(kit, f"PHAssetCollectionSubtypeSmartAlbum{key}"): name for key, name in _STANDARD_ALBUMS.items()
        }
        for kind in (kit.PHAssetCollectionTypeAlbum, kit.PHAssetCollectionTypeSmartAlbum):
            fetch = kit.PHAssetCollection.fetchAssetCollectionsWithType_subtype_options_
            for raw in _each(fetch(kind, kit.PHAssetCollectionSubtypeAny, None)):
                with skipped.if_bad("albums"):
                    subtype = raw.assetCollectionSubtype()
                    if kind == kit.PHAssetCollectionTypeAlbum or subtype in standard:
                        english, shared = (
                            standard.get(subtype, ""),
                            subtype == kit.PHAssetCollectionSubtypeAlbumCloudShared,
                        )
                        found.append(
                            Album(str(raw.localIdentifier()), str(raw.localizedTitle() or english), english, shared)
                        )
        return found


def search(wanted: Filter, within: Sequence[Album], limit: int) -> Found:
    """The newest that fit, in these albums or else in the whole library."""
    with pool():
        kit = _kit()
        results = [_in_album(kit, album, wanted) for album in within]
        results = results or [kit.PHAsset.fetchAssetsWithOptions_(_options(kit, wanted, shared=False))]
        if len(results) == 1:
            newest = list(islice(_each(results[0]), limit))
            read = skipped.each("photos", newest, partial(_read, kit))
            return Found(read, results[0].count() - len(newest) + len(read))
        # One photo can be in several albums, so these are counted one by one.
        photos: list[Photo] = []
        seen: set[str] = set()
        for raw in heapq.merge(*map(_each, results), key=_age):
            if (identifier := str(raw.localIdentifier())) not in seen:
                if len(seen) == MAX_COUNTED:
                    return Found(photos, len(seen), exact=False)
                seen.add(identifier)
                if len(photos) < limit:
                    with skipped.if_bad("photos"):
                        photos.append(_read(kit, raw))
        return Found(photos, len(seen))


def require(photo_id: str) -> None:
    with pool():
        raw = _kit().PHAsset.fetchAssetsWithLocalIdentifiers_options_([photo_id], None).firstObject()
        if raw is None or raw.isHidden():
            raise NotFound("There is no photo with this id. It may have been deleted: search again.")


def _kit() -> Any:
    """A library on a disk that is not there answers every fetch with nothing, so that is asked first."""
    kit = load("Photos")
    if (reason := kit.PHPhotoLibrary.sharedPhotoLibrary().unavailabilityReason()) is not None:
        raise Unreadable(f"The photo library is not available: {error_text(reason)}.")
    return kit


def _in_album(kit: Any, album: Album, wanted: Filter) -> Any:
    raw = kit.PHAssetCollection.fetchAssetCollectionsWithLocalIdentifiers_options_([album.id], None).firstObject()
    if raw is None:
        raise NotFound("That album no longer exists.")
    return kit.PHAsset.fetchAssetsInAssetCollection_options_(raw, _options(kit, wanted, shared=album.shared))


def _options(kit: Any, wanted: Filter, *, shared: bool) -> Any:
    foundation = load("Foundation")
    subtypes = {"live_photo": kit.PHAssetMediaSubtypePhotoLive, "screenshot": kit.PHAssetMediaSubtypePhotoScreenshot}
    media_type = kit.PHAssetMediaTypeVideo if wanted.media_type == "video" else kit.PHAssetMediaTypeImage
    clauses = {
        "creationDate >= %@": wanted.earliest and ns_date(wanted.earliest),
        "creationDate <= %@": wanted.latest and ns_date(wanted.latest),
        "favorite == %@": wanted.favorites_only or None,
        "mediaType == %@": wanted.media_type and media_type,
        "(mediaSubtypes & %@) != 0": subtypes.get(wanted.media_type or ""),
    }
    options = kit.PHFetchOptions.alloc().init()
    if used := {clause: value for clause, value in clauses.items() if value is not None}:
        options.setPredicate_(
            foundation.NSPredicate.predicateWithFormat_argumentArray_(" AND ".join(used), [*used.values()])
        )
    options.setSortDescriptors_([foundation.NSSortDescriptor.sortDescriptorWithKey_ascending_("creationDate", False)])
    options.setIncludeHiddenAssets_(False)
    options.setIncludeAllBurstAssets_(False)
    own = kit.PHAssetSourceTypeUserLibrary | kit.PHAssetSourceTypeiTunesSynced
    options.setIncludeAssetSourceTypes_(own | kit.PHAssetSourceTypeCloudShared if shared else own)
    return options


def _each(result: Any) -> Iterator[Any]:
    return map(result.objectAtIndex_, range(result.count()))


def _age(raw: Any) -> float:
    return float("inf") if raw.creationDate() is None else -float(raw.creationDate().timeIntervalSince1970())


def _read(kit: Any, raw: Any) -> Photo:
    kinds = {
        "video": raw.mediaType() == kit.PHAssetMediaTypeVideo,
        "screenshot": raw.mediaSubtypes() & kit.PHAssetMediaSubtypePhotoScreenshot,
        "live_photo": raw.mediaSubtypes() & kit.PHAssetMediaSubtypePhotoLive,
    }
    return Photo(
        id=str(raw.localIdentifier()),
        taken=None if raw.creationDate() is None else from_ns_date(raw.creationDate()),
        kind=next((kind for kind, fits in kinds.items() if fits), "photo"),
        seconds=float(raw.duration()),
        favorite=bool(raw.isFavorite()),
        width=int(raw.pixelWidth()),
        height=int(raw.pixelHeight()),
    )
