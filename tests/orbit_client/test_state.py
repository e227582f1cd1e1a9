import pytest

from orbit_client import Refused


def test_a_run_saves_its_state_when_it_ends_well_or_is_told_to(client):
    with client.run("scout") as run:
        run.state |= {"seen": [1], "gone": 1, "flag": 1}
    with pytest.raises(ZeroDivisionError), client.run("scout") as run:
        run.state["seen"].append(2)
        run.state["flag"] = True
        del run.state["gone"]
        run.save_state()
        run.state["seen"].append(3)
        raise ZeroDivisionError
    with pytest.raises(Refused, match="8,000"), client.run("scout") as run:
        assert (run.state, run.state["flag"] is True) == ({"seen": [1, 2], "flag": True}, True)
        run.state["big"] = "x" * 8_000
    assert [each["status"] for each in client.list("runs")["items"]] == ["failed", "failed", "completed"]
