import pytest

from app.core.errors import CannotStart
from app.core.settings import Settings
from orbit_client import NotConfigured, Orbit

SLIPS = {
    "ORBIT_KEY": ("ORBIT_KYE", "ORBIT_KEYS", "ORBIT_KY", "ORBITKEY", "OBRIT_KEY", "orbit_key"),
    "ORBIT_URL": ("ORBIT_ULR", "ORBIT_URI", "ORBT_URL"),
    "ORBIT_HOME": ("ORBIT_HOEM", "ORBIT_HOMW", "ORBIT__HOME"),
}


def test_a_misspelt_setting_never_leads_to_the_default(cli, orbit, monkeypatch):
    for meant, typed in ((meant, typed) for meant, slips in SLIPS.items() for typed in slips):
        with monkeypatch.context() as patch:
            patch.delenv(meant, raising=False)
            patch.setenv(typed, "something")
            said = f"{typed} is not a setting. Did you mean {meant}?"
            assert said in cli("decide", "Stop emailing", status=1).err
            with pytest.raises(NotConfigured, match=typed):
                Orbit()
            if meant == "ORBIT_HOME":
                with pytest.raises(CannotStart, match=typed):
                    Settings.load()
    assert orbit.owner.get("/decisions")["items"] == []
    monkeypatch.setenv("ORBIT_KYE", "something")
    assert "ORBIT_KYE" in cli("doctor", status=1).out


def test_other_variables_are_left_alone(cli, orbit, monkeypatch):
    for name in ("ORBIT_KEY2", "ORBIT_KEY_HR", "ORBIT_PORT", "ORBITZ_URL", "ORBIT_RUN_ID", "ORBIT_MAC_KEY"):
        monkeypatch.setenv(name, "something")
    monkeypatch.setenv("ORBIT_HOST", "127.0.0.1")
    monkeypatch.setenv("ORBIT_URL", orbit.url)
    monkeypatch.setenv("ORBIT_URLS", "beside the real one")
    cli("status")
    assert Settings.load().home == orbit.home


def test_a_job_still_runs_and_its_report_waits(start, orbit):
    with start("echo done", kye="something") as job:
        out, err = job.communicate()
    assert (job.returncode, out, b"Did you mean ORBIT_KEY?" in err) == (0, b"done\n", True)
    assert orbit.owner.get("/runs")["items"] == [] and list(orbit.home.glob("spool/*"))
