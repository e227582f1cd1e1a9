from tests.macs.relayed import relaying


def test_a_mac_is_live_only_while_it_is_online(orbit, owner, mac, studio):
    def status():
        return owner.get("/agents/studio")["status"]

    with relaying(orbit, mac, studio):
        assert status() == "live"
    assert status() == "offline"

    hello = {"instance": "a" * 32, "version": "1", "macos": True, "confirm": "dashboard", "tools": []}
    signals = studio.api.post("/mac/hello", **hello)
    assert status() == "live"
    orbit.clock.advance(minutes=2)
    for _ in range(2):
        orbit.sweep("mark_silent_macs")
    assert status() == "offline" and orbit.stored_text().count("studio is offline") == 1
    # Signals that differ from the server's end the poll at once.
    studio.api.post("/mac/poll", instance=hello["instance"], holding=[], signals=signals | {"stops": 9})
    orbit.runtime.settle()
    assert status() == "live" and "studio is back" in orbit.stored_text()


def test_a_mac_is_not_awaited_for_a_decision_unless_it_is_named(owner, asleep, scout):
    scout.declare(role="Watches prices")
    for scope, awaited in (("all", ["scout"]), ("agent:studio", ["studio"]), ("surface:mac", ["studio"])):
        decision = owner.post("/decisions", text=f"Be brief, {scope}.", scope=scope)
        assert owner.get(f"/decisions/{decision['id']}")["not_yet_received_by"] == awaited
