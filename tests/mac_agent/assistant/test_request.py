import threading

import pytest

from mac_agent.assistant import lines
from mac_agent.assistant.account import sent_line
from mac_agent.assistant.request import Request, answer
from mac_agent.catalog import catalog
from mac_protocol.outcomes import Outcome
from tests.mac_agent.assistant.model_server import Raw, Turn, calls

TOMORROW = ("list_events", {"from": "tomorrow", "to": "tomorrow"})
REMINDER = ("create_reminder", {"title": "Call Lisa"})
one_format = pytest.mark.parametrize("provider", ["openai"])


@pytest.mark.parametrize("provider", ["anthropic", "openai-responses"])
def test_a_question_is_answered_from_a_tool_with_what_was_sent(mac, model, ask, real_process):
    mac.fakes.eventkit.event("Dentist", "2026-10-06T10:00")
    model.will(calls(TOMORROW), "The dentist at ten.")
    reply = ask("What is on tomorrow?")
    assert reply.text == "The dentist at ten.\n\nSent to the local model: your message and 1 event."
    assert (reply.exit_code, reply.calls, reply.tokens) == (0, 1, 200)
    first, second = model.heard
    assert "It is Mon 2026-10-05 09:00 in Europe/Berlin." in first.said[0][1]
    assert "<calendar_events>\n- Tue 2026-10-06 10:00 to 11:00 | Dentist" in second.results[0]
    assert (second.system, second.body["tools"]) == (first.system, first.body["tools"])
    assert first.tools == list(catalog())


def test_a_change_goes_through_its_card_and_the_model_hears_of_edits(mac, model, ask, execute):
    execute.owner = lambda proposal: {"title": "Call Bo"}
    model.will(calls(REMINDER), "Done.")
    assert "Actions: create_reminder (succeeded)." in ask("Remind me").text
    assert [each.title() for each in mac.fakes.eventkit.reminders.values()] == ["Call Bo"]
    assert "The owner edited: title." in model.heard[1].results[0]


@one_format
def test_a_model_cannot_pass_a_declined_card_off_as_done(mac, model, ask, execute):
    execute.owner = lambda proposal: None
    model.will(calls(REMINDER), "Done.")
    assert "Actions: create_reminder (declined)." in ask("Remind me").text
    assert (mac.fakes.eventkit.reminders, model.heard[1].results[0][:10]) == ({}, "[declined]")


@one_format
def test_only_granted_and_permitted_tools_are_offered_or_run(mac, model, ask):
    mac.configure(grant="calendar=read,reminders=all,*=none,-list_calendars")
    mac.fakes.eventkit.privacy[1].status = 2
    model.will(calls(REMINDER, ("list_calendars", {})), "I cannot.")
    ask("Remind me")
    assert model.heard[0].tools == ["calendar_coverage", "find_free_time", "list_events", "search_events"]
    assert 'lacks the permission "Reminders"' in model.heard[0].system
    assert (["You have no tool" in result for result in model.heard[1].results], mac.cards) == ([True, True], [])


def test_the_sixteenth_call_is_not_run_and_the_model_must_answer(mac, model, ask):
    model.will(calls(*[TOMORROW] * 14), calls(REMINDER, REMINDER), Turn("So far.", [REMINDER]))
    reply = ask("Everything")
    assert (len(mac.cards), reply.calls, len(model.heard)) == (1, 15, 3)
    assert "Answer now with what you have" in model.heard[2].results[-1]
    assert model.heard[2].body["tool_choice"] in ("none", {"type": "none"})
    assert reply.text.startswith("So far.\n\nNo tool ran after the first 15 calls.")


@one_format
def test_calls_that_cannot_be_read_get_results_and_count_too(model, ask):
    bad = [("list_events", "{not json"), ("list_events", "[1]"), ("list_events", '{"limit": NaN}'), ("teleport", {})]
    model.will(*[calls(*bad)] * 5)
    assert (ask("Anything").answer, len(model.heard)) == ("The model gave no answer.", 5)
    assert all("not a JSON object" in result for result in model.heard[1].results[:3])


@one_format
def test_reads_run_together_and_a_change_keeps_its_place(mac, model, execute):
    both, order = threading.Barrier(2), []

    def watched(call):
        if call.name == "list_events":
            both.wait(30)
        order.append(call.name)
        return execute(call)

    model.will(calls(TOMORROW, TOMORROW, REMINDER, ("list_reminders", {})), "Done.")
    answer(mac.agent, Request("Go"), watched)
    assert order == ["list_events", "list_events", "create_reminder", "list_reminders"]
    assert "Call Lisa" in model.heard[1].results[3]


def test_a_picture_reaches_the_model_and_broken_text_does_no_harm(mac, model):
    picture = Outcome(status="succeeded", text="", images=[{"media_type": "image/png", "data": "iVBORw0K"}])
    model.will(calls(TOMORROW), "A picture.")
    assert (
        answer(mac.agent, Request("Look"), lambda call: picture.model_copy(update={"text": "a\ud83d"})).exit_code == 0
    )
    assert ["iVBORw0K" in image for image in model.heard[1].images] == [True]


@one_format
def test_the_owners_name_is_told_only_where_contacts_may_be_read(mac, model, ask):
    book = mac.fakes.contacts
    book.me = book.add("Erika", "Berg")
    model.will("Hi.", "Hi.", "Hi.")
    assert "your message and your name" in ask("Hello").text
    book.status = 0
    ask("Hello")
    book.status = 3
    mac.configure(grant="contacts=none")
    ask("Hello")
    assert (["Erika Berg" in heard.said[0][1] for heard in model.heard], book.prompts) == ([True, False, False], 0)


@one_format
def test_names_in_a_failed_call_are_counted_as_sent(model, ask):
    model.will(calls(("search_events", {"query": "x", "calendar": "Sport"})), "Which?")
    assert ask("Find x").text.endswith("your message and names of 1 calendar.")


def test_amounts_are_worded():
    counts = {"emails": 3, "mailboxes": 1, "entries": 1, "details of photos": 30, "notes": 0}
    assert (
        sent_line("Claude", ["your message"], counts)
        == "Sent to Claude: your message, 3 emails, 1 mailbox, 1 entry and details of 30 photos."
    )


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (
            Raw(401, {"error": {"type": "authentication_error", "message": "bad key sk-secret"}}),
            "did not accept the key",
        ),
        (Raw(429, {"error": {"type": "rate_limit_error", "message": "slow down"}}), "Try again later"),
        (Raw(500, {"error": {"type": "api_error", "message": "out of memory"}}), "HTTP 500: out of memory"),
        (Raw(200, b"<html>"), "no usable answer"),
        (Raw(200, {}), "no usable answer"),
        (Turn(), "answer"),
    ],
)
def test_a_failing_model_is_explained_with_what_was_done_before(mac, model, ask, fault, words):
    mac.configure(env=model.env | {"ORBIT_MAC_MODEL_KEY": "sk-secret"})
    model.will(calls(REMINDER), fault, fault)
    reply = ask("Remind me")
    assert words in reply.answer
    assert (reply.exit_code, "sk-secret" in reply.text, "create_reminder (succeeded)" in reply.text) == (1, False, True)
    assert "sk-secret" in str(model.heard[0].headers)


@pytest.mark.parametrize("provider", ["ollama"])
def test_ollama_is_spoken_to_and_a_dropped_connection_is_explained(model, ask, monkeypatch):
    model.will("Hello.")
    assert ask("Hi").answer == "Hello."
    monkeypatch.setattr(model, "verify_request", lambda *_: False)
    assert "could not be reached" in ask("Hi").answer


@one_format
def test_stopping_ends_a_request_in_the_middle_of_the_models_answer(model, ask, real_process):
    stop, released = threading.Event(), threading.Event()
    model.will(lambda heard: stop.set() or (released.wait(60) and "Too late."))
    reply = ask("Think", stop=stop)
    released.set()
    assert (reply.answer, reply.exit_code) == ("You stopped this request.", 1)


@one_format
def test_stopping_reaches_the_call_under_way_and_runs_no_further_one(mac, model):
    request, ran = Request("Go"), []

    def waits(call):
        ran.append(call.name)
        request.stop.set()
        assert call.stop.wait(30)
        return Outcome(status="declined", text="Withdrawn.", disclosed={"events": 1})

    model.will(calls(REMINDER, TOMORROW))
    reply = answer(mac.agent, request, waits)
    assert (ran, len(model.heard), "1 event" in reply.text) == (["create_reminder"], 1, False)


@one_format
def test_a_call_that_the_owner_stopped_ends_the_request(mac, model):
    model.will(calls(REMINDER), "I will try another way.")
    stopped = Outcome(status="declined", code="stopped", text="This call was stopped.")
    assert answer(mac.agent, Request("Go"), lambda call: stopped).answer == "You stopped this request."


@one_format
def test_a_calls_time_out_does_not_end_the_request(mac, model):
    model.will(calls(TOMORROW), "It timed out.")
    late = Outcome(status="failed", text="No answer in time.")
    assert answer(mac.agent, Request("Go"), lambda call: call.stop.set() or late).answer == "It timed out."


@one_format
def test_control_c_at_a_card_stops_the_request(mac, model, ask, execute):
    def interrupt(proposal):
        raise KeyboardInterrupt

    execute.owner = interrupt
    model.will(calls(REMINDER))
    assert (ask("Remind me").answer, mac.fakes.eventkit.reminders) == ("You stopped this request.", {})


@one_format
def test_a_model_that_never_answers_is_given_up_on(model, ask, real_process, monkeypatch):
    monkeypatch.setattr(lines, "TURN_SECONDS", 0)
    assert "did not answer within" in ask("Hi").answer
