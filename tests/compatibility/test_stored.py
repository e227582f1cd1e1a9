"""A home and a backup that a release wrote, opened by the present code."""

import subprocess
import tarfile
from contextlib import nullcontext
from datetime import datetime

import pytest

from tests.compatibility import sample
from tests.compatibility.answers import answer_to, changes
from tests.compatibility.releases import RELEASES, read_json, settings_for, wait_for_index
from tests.support import needs
from tests.support.api import Agent, Api
from tests.support.databases import postgres_database
from tests.support.servers import environment, serving

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def assert_all_is_there(settings, release):
    known = read_json(release / "answers.json.xz")
    secrets, now = known["secrets"], datetime.fromisoformat(known["now"])
    with serving(settings, lambda: now) as orbit:
        orbit.owner = Api(orbit.http, secrets["owner"])
        answers = {path: answer_to(orbit, path) for path in known["answers"]}
        # A restore into a new home makes two more keys, for its key files.
        answers["/keys"]["items"] = answers["/keys"]["items"][-len(known["answers"]["/keys"]["items"]) :]
        assert "\n".join(changes(known["answers"], answers, "GET")) == ""

        for kind in ("agent", "limited", "mac", "mac_access", "oauth"):
            assert Api(orbit.http, secrets[kind]).post("/tools/search", query="warehouse")["hits"], kind
        cookie = {"Cookie": f"orbit_sign_in_{settings.listen_port}={secrets['browser']}"}
        assert orbit.http.get("/", headers=cookie).status_code == 200
        assert orbit.http.get(secrets["share"]).text == "item,price\nsamovar,30\n"

        scout = Agent(Api(orbit.http, secrets["agent"]), "scout")
        assert scout.result(**sample.FIRST_RESULT)["version"] == 1
        assert scout.result(content="A kettle costs 35 €.", ref="kettles")["version"] == 3
        assert [message["text"] for message in scout.start()["pending_messages"]] == ["Yes, include them."]
        wait_for_index(orbit)
        for query, word in {"doctor gave medicine": "physician", "samovar": "prices", "lorry": "truck"}.items():
            assert word in scout.search(query=query)["hits"][0]["title"]


def test_its_home_opens_with_everything_in_it(release, home):
    with tarfile.open(release / "home.tar.xz") as archive:
        archive.extractall(home, filter="data")
    assert_all_is_there(settings_for(home), release)


def test_its_backup_restores_with_everything_in_it(release, home, database):
    with postgres_database() if database == "postgresql" else nullcontext() as url:
        command = [needs.program("orbit"), "restore", release / "backup.zip"]
        subprocess.run(command, env=environment(home, url), check=True)
        assert_all_is_there(settings_for(home, url), release)


def test_a_changed_answer_is_noticed(release):
    old, new = (read_json(release / "answers.json.xz")["answers"]["/agents/scout"] for _ in range(2))
    new |= {"role": "Another", "added": True}
    del new["schedule"]
    assert [change.partition(":")[0] for change in changes(old, new, "x")] == ["x > role", "x > schedule"]
