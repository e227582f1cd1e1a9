"""A Mac with fakes for macOS, whose tools are called through the real call path."""

import os
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from mac_agent.calls import Call, Mac
from mac_agent.catalog import catalog
from mac_agent.context import Caller
from mac_agent.settings import Settings
from mac_protocol.grants import Policy
from mac_protocol.outcomes import Proposal
from mac_protocol.plans import Risk

ZONE = ZoneInfo("Europe/Berlin")


class Harness:
    """Everything is granted, and it is Monday 2026-10-05 09:00 in Berlin until a test sets `now`."""

    def __init__(self, home, fakes):
        self.home, self.fakes = home, fakes
        self.now = datetime(2026, 10, 5, 9, tzinfo=ZONE)
        self.caller = Caller("tester", run="run-1")
        self.cards = []  # every Proposal shown so far
        self.views = []  # everything given to `publish_view`
        self._start(Settings(home, env={}, policy=Policy.everywhere(*Risk), fixed_zone=ZONE))

    def _start(self, settings):
        self.agent = Mac(settings, lambda: self.now)
        self.agent.publish_view = self.views.append

    def configure(self, *, grant=None, **settings):
        """Restart with other settings: `grant="mail=read"`, `env={...}`, `air_gap`, `macos`, `fixed_zone`."""
        if grant is not None:
            settings["policy"] = Policy.parse(grant, catalog())
        self.agent.resources.close()
        self._start(replace(self.agent.settings, **settings))

    @property
    def context(self):
        return self.agent.context(Call("", {}, self.caller))

    def file(self, path, content="text", *, days_old=0):
        """Puts a file below the home folder."""
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        os.utime(file, (self.now.timestamp() - days_old * 86400,) * 2)
        return file

    def call(self, name, arguments=None, /, *, edits=None, decline=False, meanwhile=None, **more):
        """The Outcome of a call whose card, if any, is approved. `meanwhile()` runs while the card waits."""

        def confirm(proposal):
            self.cards.append(proposal)
            if meanwhile:
                meanwhile()
            return None if decline else edits or {}

        return self.agent.call(Call(name, {**(arguments or {}), **more}, self.caller), confirm)

    def ok(self, name, arguments=None, /, **more):
        outcome = self.call(name, arguments, **more)
        assert outcome.status == "succeeded", f"{outcome.status}: {outcome.text}"
        return outcome

    def card(self, name, arguments=None, /, **more):
        """The Proposal (`card`, `effect`) that a call makes. It is left unanswered."""
        step = self.agent.begin(Call(name, {**(arguments or {}), **more}, self.caller))
        assert isinstance(step, Proposal), f"no card, but {step.status}: {step.text}"
        return step
