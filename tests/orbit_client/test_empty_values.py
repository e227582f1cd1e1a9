"""An unset shell variable arrives as an empty string, which must never stand for a wider default."""

import pytest

from app.cli.owner import owner_client
from orbit_client import NotConfigured, Orbit, Refused


@pytest.mark.parametrize("connect", [Orbit, owner_client])
@pytest.mark.parametrize("name", ["ORBIT_KEY", "ORBIT_URL", "ORBIT_HOME"])
def test_an_empty_variable_is_named(client, monkeypatch, connect, name):
    monkeypatch.setenv(name, "")
    with pytest.raises(NotConfigured, match=f"{name} is set but empty"):
        connect()


@pytest.mark.parametrize("name", ["url", "key"])
def test_an_empty_address_or_key_is_refused(client, name):
    with pytest.raises(NotConfigured):
        Orbit(**{name: ""})


def test_an_empty_name_is_refused_and_nothing_is_written(client, orbit):
    client.agent_id, before = "scout", orbit.stored_text()
    for call in (
        lambda: client.result("Salary", project=""),
        lambda: client.decide("Pay more", scope=" "),
        lambda: client.message("Salary", to=""),
        client.run("").__enter__,
        client.run(run_id="").__enter__,
    ):
        with pytest.raises(Refused, match="is empty"):
            call()
    assert orbit.stored_text() == before
