"""Sweeps: checks that run on a timer, such as for runs that went silent. Each is safe to run at any time, and twice."""

from collections.abc import Callable
from dataclasses import dataclass

from app.core.runtime import Runtime

SweepFunction = Callable[[Runtime], None]


@dataclass(frozen=True)
class Sweep:
    name: str
    seconds: float
    function: SweepFunction


def sweep(*, seconds: float) -> Callable[[SweepFunction], Sweep]:
    return lambda function: Sweep(function.__name__, seconds, function)


def run_sweep(runtime: Runtime, name: str) -> None:
    with runtime.database.alone(f"sweep:{name}") as ours:
        if ours:
            runtime.wiring.of(Sweep)[name].function(runtime)
