def test_a_task_is_added_listed_shown_and_finished(cli, owner, scout):
    first = cli("task", "add", "Find", "prices", "--due", "2031-01-31", "--details", "In \x1b[31meuros").out.strip()
    added = cli("task", "add", "Report", "--to", "writer", "--blocked-by", first, "--priority", "high")
    assert "No agent matches" in added.err
    assert "there already" in cli("task", "add", "Report", "--to", "writer").err
    scout.start()
    scout.task_claim()
    _, report, prices = cli("task").out.splitlines()
    assert "not ready" in report and "claimed by scout" in prices

    cli("task", "edit", first, "--note", "Skip kettles")
    assert cli("task", "done", first, "--note", "Up 4%").out == f"The task {first} is done.\n"
    shown = cli("task", "show", first).out
    assert (
        all(text in shown for text in ("euros", "Skip kettles", "Up 4%", "scout: taken away")) and "\x1b" not in shown
    )
    assert owner.get(f"/tasks/{first}")["due"] is not None
    assert [task["ready"] for task in cli("task", "list", "--json").json["items"]] == [True]
    assert "no task with the id" in cli("task", "cancel", "tsk_x", status=1).err
