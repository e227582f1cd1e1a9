"""What each release left behind, in `released/VERSION`.

`python -m tests.compatibility.releases` writes the folder of the present version. Once that is out, never run it again
under the same number.
"""

import json
import lzma
import tarfile
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import select

from app.core.settings import Settings
from app.core.storage.columns import Base
from tests.compatibility import sample
from tests.compatibility.answers import everything_readable
from tests.support.clock import FakeClock, eventually
from tests.support.receiver import receiving
from tests.support.servers import serving

FOLDER = Path(__file__).with_name("released")
RELEASES = sorted(FOLDER.glob("*"))
MODEL = "all-MiniLM-L6-v2"


def read_json(path):
    return json.loads(lzma.decompress(path.read_bytes()))


def settings_for(home, database_url=None):
    return Settings(
        home=home, database_url=database_url, listen_port=0, timezone="Europe/Berlin", embedding_model=MODEL
    )


def wait_for_index(orbit):
    eventually(lambda: orbit.owner.get("/status")["search"]["state"] == "ready", seconds=240)
    eventually(lambda: orbit.work() or not orbit.owner.get("/status")["index_pending"], seconds=240)


def _write_json(path, value):
    path.write_bytes(lzma.compress(json.dumps(value, sort_keys=True).encode()))


def _check_that_every_table_is_used(orbit):
    with orbit.runtime.database.read() as session:
        tables = (table for table in Base.metadata.sorted_tables if not table.info.get("derived"))
        empty = [table.name for table in tables if not session.execute(select(table).limit(1)).first()]
    assert not empty, f"Add something to sample.py that fills {empty}."


def _without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def _pack(home, target):
    with tarfile.open(target, "w:xz") as archive:
        for path in sorted(home.iterdir()):
            if not path.name.startswith("server."):
                archive.add(path, path.name, filter=_without_owner)
    packed = lzma.decompress(target.read_bytes())
    assert not [path for path in (home, Path.cwd(), Path.home() / ".cache") if bytes(path) in packed]


def main():
    release = FOLDER / version("orbit")
    release.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as folder, receiving() as receiver:
        home, clock = Path(folder, "sample"), FakeClock()
        with serving(settings_for(home), clock) as orbit:
            secrets = sample.fill(orbit, receiver)
            wait_for_index(orbit)
            sample.leave_work_undone(orbit)
            _check_that_every_table_is_used(orbit)
            secrets |= {"owner": orbit.owner.key, "agent": orbit.agent_key}
            known = {"now": clock.now.isoformat(), "secrets": secrets, "answers": everything_readable(orbit)}
            (release / "backup.zip").write_bytes(orbit.owner.request("GET", "/backup").raise_for_status().content)
        _write_json(release / "answers.json.xz", known)
        _pack(home, release / "home.tar.xz")
    for path in sorted(release.iterdir()):
        print(f"{path.relative_to(FOLDER)}: {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
