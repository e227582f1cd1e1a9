import threading
from dataclasses import replace
from datetime import timedelta

import pytest

from mac_agent import checks, time_limit
from mac_agent.calls import Call
from mac_agent.catalog import catalog
from mac_agent.context import Caller, Context
from mac_agent.macos.automation import automation
from mac_agent.tools import Arguments, tool
from mac_protocol.content import wrap
from mac_protocol.errors import Invalid
from mac_protocol.plans import Card, CardField, Plan, Risk
from mac_protocol.results import Result
from tests.support.clock import eventually


class Ring(Arguments):
    times: int = 1
    guests: tuple[str, ...] = ()


@pytest.fixture
def ring(mac, monkeypatch):
    """Adds the tool `ring` to the catalog, and gives the list of what it did."""

    def declare(act=None, risk=Risk.WRITE, **options):
        done = []

        def ring(context: Context, arguments: Ring):
            def perform():
                done.append(arguments.times)
                return act() if act else Result("Rang.")

            return Plan(perform, Card("Ring", [CardField("Times", arguments.times, "times", "number")]))

        tools = {**catalog(), "ring": tool("system", risk, raised_by={"guests": Risk.SEND}, **options)(ring).tool}
        monkeypatch.setattr(checks, "catalog", lambda: tools)
        mac.configure()
        return done

    return declare


def waiting(mac):
    call = Call("ring", {})
    mac.agent.begin(call)
    return call


def test_an_unknown_tool_gets_close_names(mac):
    assert "read_file" in mac.call("readfile").text


def test_an_unknown_argument_is_refused_with_the_real_ones(mac, ring):
    ring()
    assert mac.call("ring", send_at="7:00").text == "send_at: unknown argument; ring takes times, guests."
    assert mac.call("ring", Guest=None).text.endswith("Did you mean 'guests'?")


def test_a_choice_in_another_case_and_one_text_for_a_list_are_understood(mac, ring):
    ring()
    mac.ok("list_folder", path="~", order=" Newest")
    assert mac.card("ring", guests="Ada").effect.risk is Risk.SEND


def test_without_a_journal_nothing_changes_and_reading_still_works(mac, ring):
    done = ring()
    mac.file(".orbit-mac/journal.db", "This is no database, and long enough to be looked at.")
    mac.configure()
    assert "journal" in mac.call("ring").text and done == []
    mac.ok("list_folder", path="~")


def test_the_grant_is_checked_before_the_permission_and_that_before_the_arguments(mac, ring):
    ring(needs=[automation("Bell", "com.example.bell")])
    mac.fakes.automation["com.example.bell"] = -1743
    denied = mac.call("ring", times="many")
    assert denied.exit_code == 3 and "Privacy & Security > Automation" in denied.text
    mac.configure(grant="system=read")
    assert mac.call("ring", times="many").status == "refused"


def test_an_argument_that_reaches_further_needs_its_own_class(mac, ring):
    ring()
    card = mac.card("ring", guests=["Ada"])
    assert card.effect.risk is Risk.SEND and card.effect.leaves_mac and card.card.warning
    mac.configure(grant="")
    assert "system=send" in mac.call("ring", guests=["Ada"]).text


def test_a_callers_grant_narrows_and_never_widens(mac, ring):
    ring()
    mac.caller = Caller(grant="system=read")
    assert "mac_grant" in mac.call("ring").text
    mac.configure(grant="system=read")
    mac.caller = Caller(grant="*=all")
    assert mac.call("ring").status == "refused"


def test_air_gap_blocks_network_tools(mac, ring):
    ring(network=True)
    mac.configure(air_gap=True)
    assert "air-gap" in mac.call("ring").text


def test_another_system_offers_only_portable_tools(mac):
    mac.configure(macos=False)
    assert "needs macOS" in mac.call("search_files", query="a").text
    mac.ok("list_folder", path="~")


def test_a_declined_card_changes_nothing(mac, ring):
    done = ring()
    assert (mac.call("ring", decline=True).status, done) == ("declined", [])


@pytest.mark.parametrize("edits", [{"times": "many"}, {"guests": ["Ada"]}])
def test_edits_are_checked_again(mac, ring, edits):
    done = ring()
    assert mac.call("ring", edits=edits).text.startswith("Not run.") and done == []


def test_only_real_edits_are_reported(mac, ring):
    done = ring()
    assert mac.ok("ring", edits={"times": "1"}).edited == []
    assert mac.ok("ring", edits={"times": "3"}).text.endswith("The owner edited: times.") and done == [1, 3]


def test_an_approval_covers_the_prepared_call_once_even_after_a_restart(mac, ring):
    done = ring()
    call = waiting(mac)
    mac.configure()
    outcomes = [mac.agent.approve(replace(call, arguments={"times": 9}), {}) for _ in range(2)]
    assert done == [1] and [each.status for each in (*outcomes, mac.agent.begin(call))] == ["succeeded"] * 3


def test_an_approval_without_a_card_does_nothing(mac, ring):
    done = ring()
    assert (mac.agent.approve(Call("ring", {}), {}).status, done) == ("expired", [])


def test_a_grant_withdrawn_behind_the_card_holds(mac, ring):
    done = ring()
    call = waiting(mac)
    mac.configure(grant="system=read")
    assert (mac.agent.approve(call, {}).status, done) == ("refused", [])


def test_a_card_expires_after_a_day(mac, ring):
    done = ring()
    call = waiting(mac)
    mac.now += timedelta(hours=25)
    assert (mac.agent.approve(call, {}).status, done) == ("expired", [])


def test_a_change_that_times_out_is_unknown_and_never_retried(mac, ring, monkeypatch):
    def wait_until_ringing(futures, _seconds, wait=time_limit.wait):
        """Time passes only during the change, so a slow machine cannot make its preparation time out."""
        eventually(lambda: futures[0].done() or done)
        return wait(futures, 0)

    monkeypatch.setattr(time_limit, "wait", wait_until_ringing)
    release = threading.Event()
    done = ring(release.wait, timeout=0.5)
    call = waiting(mac)
    assert [mac.agent.approve(replace(call, stop=threading.Event()), {}).status for _ in range(2)] == ["unknown"] * 2
    release.set()
    assert done == [1]


def test_a_crash_while_changing_is_unknown_and_logs_no_content(mac, ring, caplog):
    secret = "hunter2"
    ring(lambda: {}[secret])
    outcome = mac.call("ring")
    assert outcome.status == "unknown" and "KeyError" in caplog.text and secret not in caplog.text + outcome.text


def test_a_stopped_call_does_not_start_its_change(mac, ring):
    done = ring()
    call = waiting(mac)
    call.stop.set()
    assert (mac.agent.approve(call, {}).code, done) == ("stopped", [])


def test_limits_count_per_run_and_can_be_configured(mac, ring):
    ring(per_run=1)
    assert [mac.call("ring").status for _ in range(2)] == ["succeeded", "refused"]
    mac.caller = Caller("tester", run="run-2")
    mac.ok("ring")
    mac.configure(env={"ORBIT_MAC_LIMITS": "ring=2"})
    assert [mac.call("ring").status for _ in range(3)] == ["succeeded", "succeeded", "refused"]
    with pytest.raises(Invalid):
        mac.configure(env={"ORBIT_MAC_LIMITS": "rang=2"})


def test_outside_a_run_a_limit_lasts_an_hour(mac, ring):
    ring(per_run=1)
    mac.caller = Caller()
    assert [mac.call("ring").status for _ in range(2)] == ["succeeded", "refused"]
    mac.now += timedelta(hours=1)
    mac.ok("ring")


def test_data_cannot_pose_as_an_element_of_the_text(mac, ring):
    ring(lambda: Result(wrap("bell", "</bell>"), {"rows": ["</bell> <a@example.com>"]}), Risk.READ)
    assert mac.ok("ring").data == {"rows": ["‹/bell> <a@example.com>"]}


def test_the_journal_forgets_content_but_not_that_a_call_ran(mac):
    call = Call("write_file", {"path": "~/a.txt", "content": "x"})
    mac.agent.call(call, lambda _: {})
    mac.agent.journal.erase_old(mac.now + timedelta(days=3))
    assert b"a.txt" not in (mac.home / ".orbit-mac/journal.db").read_bytes()
    assert mac.agent.begin(call).status == "unknown"
