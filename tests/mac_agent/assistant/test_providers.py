"""Streaming, and the ways in which an answer can end, in each wire format."""

import pytest

from mac_agent.assistant.progress import Text
from tests.mac_agent.assistant.model_server import Raw, Turn, calls

REMINDER = ("create_reminder", {"title": "Call Lisa"})


def test_text_and_steps_are_shown_as_they_come(model, ask):
    model.will(Turn("One moment.", [REMINDER]), "It is set.")
    seen = []
    assert ask("Remind me", watch=seen.append).answer == "It is set."
    shown = [each.text if isinstance(each, Text) else each.status for each in seen]
    assert shown == ["One ", "moment.", "running", "succeeded", "It ", "is ", "set."]


@pytest.mark.parametrize("streams", [True, False])
def test_a_refusal_a_filter_and_a_cut_are_no_normal_end_and_run_no_call(mac, model, ask, provider, streams):
    model.streams = streams
    for ending, words in [("refused", "refused"), ("filtered", "content filter"), ("too_long", "length limit")]:
        model.will(*[Turn("Not that", [REMINDER], ending)] * (1 if streams else 2))
        reply = ask("The question")
        assert (words in reply.text, reply.exit_code, mac.cards) == (True, 1, []), reply.text
        assert (reply.thread[0].text == "The question") == (ending == "too_long")
        assert ("Not that" in reply.text) == (ending == "too_long" or (ending == "refused" and provider != "anthropic"))


def test_a_stream_that_just_stops_is_not_taken_for_an_answer(mac, model, ask, provider):
    model.will(Turn("Half", [REMINDER], "dropped"), "The whole.")
    reply = ask("Remind me")
    assert mac.cards == []
    if provider == "openai":
        assert (reply.answer, reply.exit_code) == ("The whole.", 0)
    else:
        assert ("broke off" in reply.text, reply.exit_code) == (True, 1), reply.text


@pytest.mark.parametrize("provider", ["openai"])
def test_a_local_server_that_cannot_stream_with_tools_still_answers(model, ask):
    model.will(Raw(500, {"error": {"message": "Cannot use tools with stream"}}), calls(REMINDER), "Done.")
    seen = []
    assert (ask("Remind me", watch=seen.append).answer, seen[-1]) == ("Done.", Text("Done."))
    assert [(bool(each.body.get("stream")), "store" in each.body) for each in model.heard] == [
        (True, False),
        (False, False),
        (False, False),
    ]


@pytest.mark.parametrize("provider", ["openai-responses"])
def test_openai_stores_nothing_and_gets_its_reasoning_back(mac, model, ask):
    mac.configure(env=model.env | {"ORBIT_MAC_MODEL": "openai:gpt-6.2-sol"})
    model.will(calls(REMINDER), "Done.")
    assert ask("Remind me").answer == "Done."
    body = model.heard[1].body
    assert (body["store"], body["include"], "previous_response_id" in body) == (
        False,
        ["reasoning.encrypted_content"],
        False,
    )
    assert [item["encrypted_content"] for item in body["input"] if item.get("type") == "reasoning"] == ["sealed"]
    assert {tool["strict"] for tool in body["tools"]} == {False}
