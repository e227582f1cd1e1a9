from concurrent.futures import ThreadPoolExecutor

from tests.support.clock import eventually


def test_the_exit_status_and_output_follow_the_answer(orbit, owner, cli):
    def asked(arguments, status, resolution, **answer):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(lambda: owner.resolve(eventually(owner.inbox)[0], resolution, **answer))
            return cli("ask", "Go?", *arguments, status=status).out

    assert asked([], 0, "answer", option="yes") == "yes\n"
    assert asked(["--option", "No", "--option", "Yes"], 3, "answer", option="No") == "No\n"
    assert asked(["--draft", "Hi"], 0, "answer", option="approve", draft="Dear Ada\n") == "Dear Ada\n"
    assert asked(["--draft", "Hi"], 3, "answer", option="reject") == ""
    assert asked(["--in-words"], 0, "answer", text="Leeds") == "Leeds\n"
    assert asked(["--in-words"], 4, "dismiss", text="Not now") == ""


def test_an_expired_ask_goes_by_its_default_and_the_owner_can_answer_from_the_command_line(orbit, owner, cli, clock):
    shell, expiry = orbit.agent("shell"), "2030-03-05"
    asks = [shell.ask(question="Go?", options="yes,no", default=each, expires_at=expiry) for each in ("yes", "no", "")]
    ask = shell.ask(question="Send?", draft="Hi")
    assert "answer --option approve / reject" in cli("inbox").out
    cli("inbox", "resolve", owner.inbox()[0]["id"], "answer", "--option", "approve", "--draft", "Hello")
    assert cli("ask", "--id", ask["id"]).out == "Hello\n"
    clock.advance(days=2)
    for each, status in zip(asks, (0, 5, 5), strict=True):
        assert cli("ask", "--id", each["id"], "--json", status=status).json["status"] == "expired"
