from contextlib import ExitStack

import pytest

from app.core import traffic


class Machine:
    """The clocks, and a stop signal whose waits move them. Callers keep coming until `busy_until`."""

    def __init__(self):
        self.now = self.computed = self.rested = self.busy_until = 0.0
        self.stops = False
        self.traffic = traffic.Traffic(self)

    def monotonic(self):
        return self.now

    def thread_time(self):
        return self.computed

    def wait(self, seconds):
        self.rested += seconds
        self.pass_time(seconds + 1e-9)
        return self.stops

    def compute(self, seconds):
        self.computed += seconds
        self.pass_time(seconds)

    def pass_time(self, seconds):
        self.now += seconds
        if self.now < self.busy_until:
            self.traffic.note_a_call()


@pytest.fixture
def machine(monkeypatch):
    machine = Machine()
    monkeypatch.setattr(traffic, "time", machine)
    return machine


@pytest.mark.parametrize(("busy_until", "rest"), [(0, 0), (3, 2), (100, 9)])
def test_work_rests_while_calls_come_and_at_most_nine_times_its_length(machine, busy_until, rest):
    machine.busy_until = busy_until
    with machine.traffic.giving_way():
        machine.compute(1)
    assert machine.rested == pytest.approx(rest, abs=0.06)


def test_waiting_costs_no_rest_and_nested_work_is_rested_for_once(machine):
    machine.busy_until = 100
    with machine.traffic.giving_way():
        machine.pass_time(20)
        with machine.traffic.giving_way():
            machine.compute(1)
        machine.compute(1)
    assert machine.rested == pytest.approx(18)


def test_stopping_ends_a_rest(machine):
    machine.busy_until, machine.stops = 100, True
    with machine.traffic.giving_way():
        machine.compute(1)
    assert machine.rested < 0.1


@pytest.mark.parametrize(("holds_interpreter", "rest"), [(True, 49), (False, 9)])
def test_a_crowd_that_waits_is_no_lull_and_yet_work_goes_on(machine, holds_interpreter, rest):
    with ExitStack() as calls:
        for _ in range(6):
            assert not machine.traffic.is_crowded
            calls.enter_context(machine.traffic.answering())
        with machine.traffic.giving_way(holds_interpreter=holds_interpreter):
            machine.compute(1)
    assert (machine.rested, machine.traffic.is_crowded) == (pytest.approx(rest), False)


def test_only_background_work_steps_aside_and_only_for_a_crowd(machine):
    machine.busy_until = 1000
    with ExitStack() as calls:
        with machine.traffic.giving_way():
            machine.compute(1)
            machine.traffic.step_aside()
            assert machine.rested == 0
            for _ in range(6):
                calls.enter_context(machine.traffic.answering())
            machine.traffic.step_aside()
            assert machine.rested == pytest.approx(49)
        machine.compute(1)
        machine.traffic.step_aside()
    assert machine.rested == pytest.approx(49)
