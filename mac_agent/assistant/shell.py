"""`orbit-mac ask`: a request from a terminal on the Mac. It needs no server, and uses one where there is a key."""

import threading
from contextlib import ExitStack, suppress

from mac_agent.assistant.calling import Execute
from mac_agent.assistant.models import chosen_model
from mac_agent.assistant.request import Reply, Request, answer
from mac_agent.assistant.runs import Run, guidance
from mac_agent.calls import Mac
from mac_protocol.errors import Invalid
from orbit_client import Orbit, OrbitError


def ask(mac: Mac, text: str, execute: Execute) -> Reply:
    if not text.strip():
        raise Invalid("Say what the assistant should do.")
    chosen_model(mac.settings)
    if not (key := mac.settings.env.get("ORBIT_KEY", "").strip()):
        return answer(mac, Request(text), execute)
    with ExitStack() as stack:
        try:
            run = Run(stack.enter_context(Orbit(mac.settings.orbit_url, key, timeout=10, retry_seconds=0)).call)
            context = run.beat("context")
            problem = "The Mac agent is paused." if context["paused"] else ""
        except OrbitError as error:
            problem = str(error)
        if problem:
            reply = answer(mac, Request(text), execute)
            reply.notes.insert(0, f"Your decisions in Orbit were not applied. {problem}")
            return reply
        with run.kept_alive(stop := threading.Event()):
            reply = answer(mac, Request(text, stop=stop, **guidance(context)), execute)
        run.replies.append(reply)
        with suppress(OrbitError):  # The answer matters more than the run's record.
            run.close()
        return reply
