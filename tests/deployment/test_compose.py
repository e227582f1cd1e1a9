"""No Docker engine is needed: Compose reads the file, and its services run here as plain processes."""

import json
import os
import subprocess
from pathlib import Path

import psutil

from app.core.storage.database import POSTGRES_CONNECTIONS
from tests.support import needs
from tests.support.clock import eventually
from tests.support.servers import environment, server_process

FILE = Path(__file__).parents[2] / "docker-compose.yml"
SECRETS = {"POSTGRES_PASSWORD": "p@ss/word", "ORBIT_OWNER_KEY": "an-owner-key-for-this-test"}
MODEL = "all-MiniLM-L6-v2"


def config(env_file=os.devnull, **variables):
    command = [needs.program("docker-compose"), "--env-file", env_file, "--file", FILE, "config", "--format", "json"]
    return subprocess.run(command, env=variables, capture_output=True, text=True)


def test_there_is_no_default_password():
    for missing in SECRETS:
        refused = config(**{name: value for name, value in SECRETS.items() if name != missing})
        assert (refused.returncode != 0, f"Set {missing}" in refused.stderr) == (True, True)


def test_settings_are_passed_on_and_postgres_has_connections_for_every_process(tmp_path):
    given = {"ORBIT_BLOB_URL": "s3://bucket/orbit", "AWS_ACCESS_KEY_ID": "id", "AWS_ENDPOINT_URL": "http://minio"}
    lines = (SECRETS | given | {"ORBIT_WORKERS": "8", "FORWARDED_ALLOW_IPS": "10.0.0.2"}).items()
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in lines))
    services = json.loads(config(tmp_path / ".env").stdout)["services"]
    for name in ("orbit", "worker"):
        assert given.items() <= services[name]["environment"].items()
        assert services[name]["environment"].get("AWS_REGION") is None
    assert services["orbit"]["environment"]["FORWARDED_ALLOW_IPS"] == "10.0.0.2"
    *shell, script = services["database"]["command"]
    script = script.replace("$$", "$").replace("exec docker-entrypoint.sh", "echo")
    started = subprocess.check_output([*shell, script], text=True)
    assert int(started.removeprefix("postgres -c max_connections=")) > (8 + 1) * POSTGRES_CONNECTIONS


def test_its_services_work_together(home, database_url):
    services = json.loads(config(**SECRETS).stdout)["services"]
    api, worker = services["orbit"], services["worker"]
    assert "0" not in (api["user"], worker["user"])

    def settings_of(service):
        local = {"ORBIT_DATABASE_URL", "ORBIT_PUBLIC_URL"}
        named = {
            name.removeprefix("ORBIT_").lower(): value
            for name, value in service["environment"].items()
            if name.startswith("ORBIT_") and name not in local and value is not None
        }
        return named | {"embedding_model": MODEL}

    arguments = [each.replace("0.0.0.0", "127.0.0.1") for each in api["command"][1:]]
    with server_process(home, database_url, *arguments, **settings_of(api)) as orbit:
        assert orbit.owner.key == SECRETS["ORBIT_OWNER_KEY"]
        _, *health_check = [each.replace(":7420", f":{orbit.port}") for each in api["healthcheck"]["test"]]
        subprocess.run(health_check, check=True)
        scout = orbit.agent("scout")
        entry = scout.result(content="The physician prescribed antibiotics.")
        assert orbit.owner.get("/status")["index_pending"] == 1

        command = [needs.program("orbit"), *worker["command"]]
        with subprocess.Popen(command, env=environment(home, database_url, **settings_of(worker))) as indexer:
            try:
                eventually(lambda: orbit.owner.get("/status")["index_pending"] == 0, seconds=240)
            finally:
                indexer.terminate()
        assert indexer.returncode == 0
        assert eventually(lambda: scout.search(query="doctor gave medicine")["hits"])[0]["id"] == entry["id"]

        def servers():
            children = psutil.Process(orbit.process.pid).children()
            return {each for each in children if "spawn_main" in " ".join(each.as_dict(["cmdline"])["cmdline"] or ())}

        first, second = servers()
        first.kill()
        eventually(lambda: not first.is_running())
        eventually(lambda: len(servers()) == 2)
        orbit.process.terminate()
        assert (orbit.process.wait(), second.is_running()) == (0, False)
