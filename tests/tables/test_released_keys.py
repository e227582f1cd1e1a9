"""Release 1.0.0 matched every key in lower case. Its rows must still be found by their own spelling."""

import tarfile

import pytest

from app.core.settings import Settings
from app.transfer.restore import restore
from tests.compatibility.releases import FOLDER
from tests.support.servers import serving


@pytest.mark.parametrize("source", ["home", "backup"])
def test_a_released_table_keeps_matching_its_rows(tmp_path, source):
    settings = Settings(home=tmp_path / "released", listen_port=0, embedding_model="none")
    if source == "home":
        with tarfile.open(FOLDER / "1.0.0" / "home.tar.xz") as archive:
            archive.extractall(settings.home, filter="data")
    else:
        restore(settings, FOLDER / "1.0.0" / "backup.zip")
    with serving(settings) as orbit:
        [project] = [each["project"] for each in orbit.owner.get("/tables")["items"] if each["key"] == "name"]
        written = orbit.owner.post(
            f"/tables/suppliers/rows?project={project}", rows=[{"name": "North", "price": 5}, {"name": "north"}]
        )
        assert (written["updated"], written["inserted"], written["row_count"]) == (1, 1, 2)
