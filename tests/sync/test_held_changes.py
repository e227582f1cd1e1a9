"""An agent's change that waits for review either goes on waiting, or its author is told."""


def test_a_held_change_outlasts_saves_of_its_note_and_is_never_dropped_in_silence(orbit, vault, owner, scout, clock):
    def save(text):
        clock.advance(seconds=1)
        vault.write({"Tea.md": text})
        vault.sync()

    def told(agent):
        outcomes = [each["verdict"]["outcome"] for each in agent.start()["pending_messages"]]
        agent.finish()
        return outcomes

    save("Tea costs 3.")
    note, writer = vault.entries()["Tea"], orbit.agent("writer")
    change = {"ref": note["ref"], "trust": "conclusion"}
    scout.result(content="Tea costs 4.", **change)
    [held] = owner.inbox()
    save("Tea costs 3. We like it.")
    save("Tea costs 3. We like it hot.")
    vault.move("Tea.md", "Chai.md")
    vault.sync()
    [item] = owner.inbox()
    served = scout.get(id=note["id"])
    assert (item["id"], item["detail"]["previous_version"]) == (held["id"], served["version"])
    assert (served["content"], told(scout)) == ("Tea costs 3. We like it hot.", [])
    owner.resolve(item, "approve")
    assert (scout.get(id=note["id"])["content"], told(scout)) == ("Tea costs 4.", ["approved"])

    vault.move("Chai.md", "Tea.md")
    save("Tea costs 3. We like it hot!")
    scout.result(content="Tea costs 5.", **change)
    writer.result(content="Tea costs 6.", **change)
    save("Tea costs 6.")
    assert (told(scout), told(writer), owner.inbox()) == (["replaced"], ["approved"], [])
    scout.result(content="Tea costs 7.", **change)
    owner.post("/entries", content="We drink coffee.", supersedes=note["id"])
    assert (told(scout), owner.inbox()) == (["replaced"], [])
