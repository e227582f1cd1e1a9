"""The conversation in the panel. It is kept here, so that it goes on while the panel is hidden or loaded anew."""

import logging
import threading
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel, Field

from mac_agent.areas.files import rows
from mac_agent.assistant.conversation import Conversation
from mac_agent.assistant.models import chosen_model
from mac_agent.assistant.progress import Step, Text
from mac_agent.assistant.reporting import PAUSED_IN_ORBIT
from mac_agent.assistant.request import Reply, refuse_if_paused
from mac_agent.assistant.selection import MAX_CHIPS, Chip
from mac_agent.control.agent import Agent
from mac_agent.control.messages import Selected, Selection
from mac_agent.panel.hits import Hit, hits_of
from mac_protocol.content import as_owner_sees, cut, owners_line
from mac_protocol.errors import Invalid, MacError, Refused
from mac_protocol.grants import Policy

log = logging.getLogger(__name__)

MAX_QUESTION_CHARS = 20_000
_SHOWN_EXCHANGES = 20
_SHOWN_HITS = 20
# The chips are the only way from the selection to the model. Else it could fetch what the owner has removed.
_WITHOUT_SELECTION = Policy.parse("*=all,-get_frontmost_context", None)
_WITHOUT_SCREEN = Policy.parse("*=all,screen=none,-get_frontmost_context", None)


class Question(BaseModel, extra="forbid"):
    text: str = Field(max_length=MAX_QUESTION_CHARS)
    chips: list[Selected] = Field([], max_length=MAX_CHIPS)
    withheld: bool = False  # the owner removed a chip
    follow_up: bool = False


class Part(BaseModel):
    """Something that the model wrote, or with `tool` one of its calls."""

    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    text: str = ""
    tool: str = ""
    status: str = ""
    hits: list[Hit] = []


class Exchange(BaseModel):
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    question: str
    chips: list[Selected]
    parts: list[Part] = []
    running: bool = True
    problem: str = ""
    notes: list[str] = []


class Chat:
    def __init__(self, agent: Agent) -> None:
        self._agent, self._lock, self._stop = agent, threading.Lock(), threading.Event()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._mac = self._agent.mac.narrowed(_WITHOUT_SELECTION)
        self._talk, self._exchanges = Conversation(self._mac), list[Exchange]()

    def shown(self) -> list[dict[str, Any]]:
        with self._lock:
            return [exchange.model_dump() for exchange in self._exchanges]

    def ask(self, question: Question) -> None:
        """Returns at once. What is refused here was not sent, and stays in the page's box."""
        if not question.text.strip():
            raise Invalid("Say what the assistant should do.")
        refuse_if_paused(self._mac)
        if self._agent.paused_in_orbit:
            raise Refused(PAUSED_IN_ORBIT)
        chosen_model(self._mac.settings)
        with self._lock:
            if self._exchanges and self._exchanges[-1].running:
                raise Refused("The assistant is still answering. Wait for it, or stop it.")
            if not question.follow_up:
                self._start_afresh()
            if question.withheld:
                self._mac.settings = self._mac.narrowed(_WITHOUT_SCREEN).settings
            chips = [chip.model_copy(update={"value": cut(chip.value, 300)[0]}) for chip in question.chips]
            exchange, self._stop = Exchange(question=question.text, chips=chips), threading.Event()
            self._exchanges = [*self._exchanges, exchange][-_SHOWN_EXCHANGES:]
            threading.Thread(target=self._answer, args=(exchange, question, self._stop), name="chat").start()
        self._agent.selected = Selection()
        self._agent.announce()

    def stop(self) -> None:
        self._stop.set()

    def _answer(self, exchange: Exchange, question: Question, stop: threading.Event) -> None:
        try:
            with self._agent.stoppable(stop):
                reply = self._talk.ask(
                    question.text,
                    self._agent.cards.ask,
                    chips=[Chip(chip.kind, chip.value, chip.title) for chip in question.chips],
                    watch=lambda progress: self._note(exchange, progress),
                    stop=stop,
                )
        except MacError as error:
            reply = Reply(str(error), exit_code=error.exit_code)
        except Exception as error:  # The page must not wait for ever.
            log.error("The assistant raised %s.", type(error).__name__)
            reply = Reply(f"The assistant failed unexpectedly ({type(error).__name__}).", exit_code=1)
        self._finish(exchange, reply)

    def _note(self, exchange: Exchange, progress: Text | Step) -> None:
        part = self._part_of(progress)
        with self._lock:
            parts, ids = exchange.parts, [each.id for each in exchange.parts]
            if part.id in ids:
                parts[ids.index(part.id)] = part
            elif parts and not (part.tool or parts[-1].tool):
                parts[-1].text += part.text
            else:
                parts.append(part)
        self._agent.announce()

    def _part_of(self, progress: Text | Step) -> Part:
        if isinstance(progress, Text):
            return Part(text=progress.text)
        part = Part(id=progress.call_id, tool=progress.tool, status=progress.status)
        if outcome := progress.outcome:
            part.hits = hits_of(self._mac.context(), outcome.items[:_SHOWN_HITS])
            said = "" if outcome.status in ("succeeded", "declined") else owners_line(outcome.text, 400)
            part.text = "\n".join(filter(None, [said, outcome.for_owner]))
        return part

    def _finish(self, exchange: Exchange, reply: Reply) -> None:
        listed = {hit.path for part in exchange.parts for hit in part.hits}
        files = self._files([path for path in reply.files if path not in listed])
        with self._lock:
            parts = exchange.parts
            # What came before a stop stays. What came before a refusal or a failure is no answer.
            streamed = parts.pop().text if parts and not (parts[-1].tool or reply.stopped) else ""
            if reply.exit_code and reply.answer != streamed.strip():
                exchange.problem = reply.answer
            else:
                parts.append(Part(text=reply.answer))
            parts += [Part(hits=files)] * bool(files)
            exchange.notes, exchange.running = [*filter(None, reply.notes)], False
        self._agent.announce()

    def _files(self, paths: Sequence[str]) -> list[Hit]:
        context, found = self._mac.context(), []
        for path in paths:
            with suppress(MacError, OSError):
                found += rows.existing([context.files.readable(path)])
        return hits_of(context, [asdict(as_owner_sees(rows.item(context, row))) for row in found[:_SHOWN_HITS]])
