"""Checking that a decision's scope names someone."""

from sqlalchemy import select

from app.agents.models import Agent
from app.agents.service import find_agent, similar_agent
from app.core.arguments.slugs import split_scope
from app.core.arguments.warnings import closest, did_you_mean, warn
from app.core.errors import Invalid
from app.core.principal import Principal
from app.core.storage.session import Session
from app.projects.service import ensure_project
from app.runs.membership import current_scope
from app.runs.models import Run

_SHORTEST_MISSPELLED = 4


def checked_scope(session: Session, by: Principal, named: str, *, had: str | None = None) -> str:
    """`had` is the scope that the decision has so far, which may stay even if everyone has left it."""
    scope = current_scope(session, by, named)
    kind, name = split_scope(scope)
    if kind == "project":
        ensure_project(session, by, name)
    elif by.limited or scope == had:
        pass
    elif kind == "agent" and not find_agent(session, name):
        warn(f"No agent {name!r} has called yet.{similar_agent(session, name)}")
    elif kind in ("department", "surface"):
        _check_group(session, kind, name)
    return scope


def _check_group(session: Session, kind: str, name: str) -> None:
    """A rule may come before the agents that it is for, so only a slip of the keyboard is refused."""
    known = [each for each in session.scalars(select(getattr(Agent, kind)).distinct()) if each]
    if name in known or (kind == "surface" and session.scalar(select(Run.id).filter_by(surface=name).limit(1))):
        return
    if meant := next((each for each in sorted(known) if _is_misspelling(name, each)), None):
        raise Invalid(
            f"scope: no agent is in the {kind} {name!r}. Did you mean {meant!r}? Nothing was saved. "
            f"If the {kind} is new, put an agent in it first."
        )
    warn(f"No agent is in the {kind} {name!r} yet, so nobody gets this until one is.{did_you_mean(name, known)}")


def _is_misspelling(name: str, known: str) -> bool:
    """`slaes` is one of `sales`. `sales-eu` beside `sales-us`, or `team2` beside `team1`, is another name."""
    words, others = name.split("-"), known.split("-")
    differing = [(word, other) for word, other in zip(words, others, strict=False) if word != other]
    if len(words) != len(others) or len(differing) != 1:
        return False
    [(word, other)] = differing
    alike = abs(len(word) - len(other)) <= 1 and closest(word, [other], cutoff=0.8) is not None
    return alike and (word + other).isalpha() and len(word) >= _SHORTEST_MISSPELLED
