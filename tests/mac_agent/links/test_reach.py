"""Pure functions: no address here is looked up or connected to."""

import pytest

from mac_agent.links.reach import DASHBOARD, LOCAL, Reach, endpoint
from mac_agent.settings import Settings
from mac_protocol.errors import Invalid


def objection(url, *addresses, allow="", **env):
    return Reach(Settings(env={"ORBIT_MAC_BROWSER_ALLOW": allow, **env})).objection(*endpoint(url), addresses)


@pytest.mark.parametrize(
    ("url", "addresses", "allow", "expected"),
    [
        ("https://example.com", ["100.128.0.1"], "", None),
        ("https://example.com", ["100.128.0.1", "10.0.0.1"], "", LOCAL),
        ("https://example.com", ["::ffff:10.0.0.1"], "", LOCAL),
        ("https://example.com", ["10.0.0.1"], "example.com", None),
        ("https://example.com", ["10.0.0.1"], "10.0.0.0/24", None),
        ("http://0x7f.1:3000", [], "", LOCAL),
        ("http://localhost:3000", ["::1"], "nas.lan; HTTP://Localhost:3000/", None),
        ("http://localhost:3001", [], "localhost:3000", LOCAL),
        ("http://[::1]:3000", [], "[::1]:3000", None),
        ("http://10.0.1.1", [], "10.0.0.0/24", LOCAL),
        ("http://localhost:7420", [], "localhost", DASHBOARD),
        ("http://my-mac.local:7420", [], "my-mac.local", DASHBOARD),
        ("http://example.com:7420", ["127.0.0.1"], "example.com", DASHBOARD),
    ],
)
def test_reach(url, addresses, allow, expected):
    assert objection(url, *addresses, allow=allow) == expected


def test_a_dashboard_on_a_shared_port_is_known_by_its_name():
    env = {"ORBIT_URL": "https://orbit.example.com", "ORBIT_PUBLIC_URL": "http://localhost"}
    assert objection("https://Orbit.Example.com./inbox", **env) == DASHBOARD
    assert objection("http://127.1", allow="127.0.0.1", **env) == DASHBOARD
    assert objection("https://nas.lan", allow="nas.lan", **env) is None


def test_a_bad_entry_is_named():
    with pytest.raises(Invalid, match=r'"\*\.lan"'):
        objection("https://example.com", allow="*.lan")
