"""Two programs go on under their own ids after their agents were merged."""


def test_a_call_without_run_id_stays_in_the_callers_own_run(orbit, owner, clock):
    def outcomes():
        return {run["run_id"]: (run["status"], run["summary"]) for run in owner.get("/runs")["items"]}

    old, new = orbit.agent("writter"), orbit.agent("writer")
    old.start(run_id="a"), clock.advance(seconds=1), new.start(run_id="b"), clock.advance(seconds=1)
    owner.post("/agents/writter/move", to="writer")
    old.result(content="Draft")
    for _ in range(2):
        assert len(old.finish(summary="A")["shipped"]) == 1
    assert outcomes() == {"a": ("completed", "A"), "b": ("running", None)}

    old.start(run_id="c"), clock.advance(seconds=1), new.finish("failed", summary="B")
    assert (outcomes()["b"], outcomes()["c"]) == (("failed", "B"), ("running", None))
    # A model may also spell one name in two ways.
    assert new.finish(summary="C")["run_id"] == "c"


def test_the_owners_filters_take_an_old_name(orbit, owner, receiver):
    orbit.agent("writter").result(content="Draft")
    owner.patch("/agents/writter", wake_url=receiver.url), owner.post("/agents/writter/wake")
    owner.post("/agents/writter/move", to="writer")
    assert len(owner.inbox("ready_to_file", agent_id="writter")) == 1
    assert len(owner.get("/deliveries", agent_id="writter")["items"]) == 1
    assert owner.post("/inbox/resolve", agent_id="writter", resolution="approve")["summary"] == "Filed 1 result."
