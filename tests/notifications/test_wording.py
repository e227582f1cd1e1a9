"""What a service is sent: plain words, and no more of them than it takes."""

import pytest

from app.notifications.apprise_process import fit, load_apprise
from tests.support.receiver import deliver

LINK = "https://orbit.example/"


@pytest.fixture
def database():
    return "sqlite"


@pytest.mark.parametrize("line", ["- scout: R&D <b>leads</b>", "- 調査 😀😀 Привет"])
@pytest.mark.parametrize(
    ("url", "limit", "encoding"),
    [
        (f"discord://{'1' * 18}/{'t' * 64}", 2_000, "utf-16-le"),
        (f"pover://{'u' * 30}@{'a' * 30}", 1_024, "utf-16-le"),
        ("tgram://123456789:abcdefg_hijklmnop/1", 4_096, "utf-16-le"),
        ("slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ", 40_000, "utf-16-le"),
        ("ntfy://127.0.0.1/topic", 4_096, "utf-8"),
    ],
    ids=["discord", "pushover", "telegram", "slack", "ntfy"],
)
def test_a_long_briefing_is_cut_to_the_services_limit_and_keeps_its_link(url, limit, encoding, line):
    services, sent, title = load_apprise(url), [], "Orbit: 3 things need you"
    services[0].send = lambda body, **_rest: sent.append(body) or True
    assert fit(services[0], title, f"{line}\n{LINK}") == f"{line}\n{LINK}"
    services.notify(fit(services[0], title, f"{line}\n" * 3_000 + LINK), title, body_format="text")
    [body] = sent
    assert limit / 3 < len(body.encode(encoding)) / len("a".encode(encoding)) <= limit
    assert "…" in body[-60:] and LINK in body[-60:].replace("\\", "")


def test_terminal_codes_reach_no_destination(orbit, owner, scout, receiver):
    owner.post("/destinations", url=receiver.apprise_url), owner.post("/destinations", kind="webhook", url=receiver.url)
    scout.finish("failed", summary="\x1b[31mNo login\x1b[0m\x07\x9b\u202e"), deliver(orbit)
    titles = [body["data"]["title"] if "data" in body else body["message"].split("\n")[0] for body in receiver.bodies]
    assert titles == ["scout failed: No login\ufffd\ufffd\ufffd"] * 2
