"""Answers the messages that the owner has left for the Mac agent, each in its thread."""

import threading
import uuid
from typing import Any

from mac_agent.assistant.calling import Execute
from mac_agent.assistant.request import Reply, Request, answer
from mac_agent.assistant.runs import Run, Tool, guidance
from mac_agent.assistant.threads import Record, Threads, recent
from mac_agent.assistant.wire import Earlier
from mac_agent.calls import Call, Mac
from mac_agent.catalog import catalog
from mac_protocol import errors
from mac_protocol.content import wrap
from mac_protocol.outcomes import Outcome
from mac_protocol.plans import Risk
from orbit_client import Refused

MAX_MESSAGE_CHARS = 4_000
_INTERRUPTED = (
    "I was cut off while working on this, after I had begun to act, so I have not started again. "
    "The Mac page shows what was done. Ask again for whatever is missing."
)
_ONLY_THE_OWNER = "This Mac answers only its owner's messages. With Mac access, use orbit_mac_tools and orbit_mac_call."


def answer_messages(mac: Mac, tool: Tool, execute: Execute, stop: threading.Event) -> None:
    """Returns when none is left. A message whose reply did not arrive stays unacknowledged, and comes again."""
    more = True
    while more:
        stop.clear()
        run = Run(tool)
        context = run.beat("all")
        if context["paused"]:
            return
        inbox = _Inbox(mac, run, execute, stop)
        with run.kept_alive(stop):
            for message in context["pending_messages"]:
                inbox.handle(message)
        run.close()
        more = context["omitted"]["messages"] > 0


class _Inbox:
    def __init__(self, mac: Mac, run: Run, execute: Execute, stop: threading.Event) -> None:
        self._mac, self._run, self._execute, self._stop = mac, run, execute, stop
        self._threads = Threads(mac.context())

    def handle(self, message: dict[str, Any]) -> None:
        if not (message["to"].startswith("agent:") or message["to"] == "surface:mac"):
            return  # A note to a whole group is no request to the Mac.
        if message["from"] != "owner":
            if message["needs_reply"]:
                self._send(message, _ONLY_THE_OWNER)
            return
        record = self._threads.recall(message["id"]) or self._answer(message)
        for part in parts(record.reply or _INTERRUPTED):
            self._threads.keep(self._send(message, part), record)

    def _answer(self, message: dict[str, Any]) -> Record:
        def execute(call: Call) -> Outcome:
            if catalog()[call.name].risk is not Risk.READ:
                self._threads.keep(message["id"], Record())
            try:
                return self._execute(call)
            except Refused as error:
                return Outcome.of_error(errors.Refused(error.detail))

        # An earlier request of this run may have taken hours, so the owner's decisions are read anew.
        context, thread = self._run.beat("context"), self._thread(message["reply_to"])
        if self._stop.is_set() or context["paused"]:
            reply = Reply("You stopped me before I began on this.", exit_code=errors.Stopped.exit_code)
        else:
            request = Request(message["text"], thread, remote=True, stop=self._stop, **guidance(context))
            reply = answer(self._mac, request, execute)
        self._run.replies.append(reply)
        exchange = [Earlier(from_owner=True, text=message["text"]), Earlier(from_owner=False, text=reply.answer)]
        record = Record(thread=reply.thread or recent([*thread, *exchange]), reply=reply.text)
        self._threads.keep(message["id"], record)
        return record

    def _thread(self, reply_to: str | None) -> list[Earlier]:
        """Of a thread that this Mac does not hold, Orbit can still give the message that is being answered."""
        if not reply_to:
            return []
        if (record := self._threads.recall(reply_to)) and record.thread:
            return record.thread
        try:
            earlier = self._run.call("get", id=reply_to)
        except Refused:
            return []
        return [Earlier(from_owner=True, text=wrap("earlier_message", earlier["content"]))]

    def _send(self, message: dict[str, Any], text: str) -> str:
        return str(self._run.call("message", text=text, reply_to=message["id"], request_id=uuid.uuid4().hex)["id"])


def parts(text: str) -> list[str]:
    """A long answer as several messages, since filing it as a result would show it to every agent of the project."""
    found = []
    while len(text) > MAX_MESSAGE_CHARS:
        breaks = (text.rfind(mark, MAX_MESSAGE_CHARS // 2, MAX_MESSAGE_CHARS) for mark in ("\n\n", "\n", " "))
        end = next((index for index in breaks if index > 0), MAX_MESSAGE_CHARS)
        found.append(text[:end])
        text = text[end:].lstrip()
    return [*found, text]
