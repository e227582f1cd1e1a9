"""A loop in one agent must not keep anything from another."""


def test_the_owner_comes_first_and_no_agent_crowds_out_another(orbit, owner, scout):
    scout.start(), scout.decide(text="My own rule"), scout.finish()
    loop, writer = orbit.agent("loop"), orbit.agent("writer")
    for number in range(8):
        loop.message(to="agent:scout", text=f"{number} " + "again " * 150)
        loop.decide(text=f"{number} " + "rule " * 100)
    writer.message(to="agent:scout", text="Draft is ready"), writer.decide(text="The writer's rule")
    loop.decide(text="One more " * 50)
    for text in ("Stop emailing", "And say so"):
        owner.post("/messages", to="agent:scout", text=text)
    owner.post("/decisions", text="The owner's rule")

    context = scout.start(max_chars=6_000)
    messages, decisions = (
        [each["text"] for each in context[part]] for part in ("pending_messages", "active_decisions")
    )
    assert (messages[:2], messages[2][0], messages[-1]) == (["Stop emailing", "And say so"], "0", "Draft is ready")
    assert decisions[:2] == ["The owner's rule", "My own rule"] and "The writer's rule" in decisions
    assert context["omitted"]["messages"] == 11 - len(messages) > 0
    assert context["omitted"]["decisions"] == 12 - len(decisions) > 0
