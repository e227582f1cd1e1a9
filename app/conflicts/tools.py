from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, Field

from app.citations.marks import outdated
from app.citations.schemas import Outdated
from app.conflicts.candidates import Candidates
from app.conflicts.checking import Finding, find_conflicts
from app.conflicts.detector.claims import claims_in
from app.conflicts.disputes import disputed
from app.conflicts.judging import Judge
from app.conflicts.sides import Side
from app.core.arguments.fields import MAX_TITLE_CHARS, NOT_BLANK, ProjectOrAll, at_most, excerpt
from app.core.arguments.inputs import FreeText
from app.core.arguments.slugs import EVERY_PROJECT
from app.core.arguments.warnings import warn
from app.core.credentials.masking import masked
from app.core.tools.registry import Call, Output, RunInput, tool
from app.decisions.service import binds
from app.index import service as index
from app.index.ranking.query import LiveIndex
from app.index.schemas import Document, Filters
from app.runs.acting import Actor, reader

# The caller waits for the answer. A longer text is checked in the background once it is filed.
MAX_CHECKED_CHARS = 200_000
_MOST_CONFLICTS, _MOST_RELEVANT = 20, 5
_QUESTIONS, _MOST_EMBEDDED, _PATIENCE_SECONDS = 16, 100, 20


class CheckInput(RunInput):
    text: Annotated[str, FreeText, at_most(MAX_CHECKED_CHARS, "Check it in parts."), NOT_BLANK]
    project: ProjectOrAll | None = None


class Trusted(BaseModel):
    id: str
    kind: str
    title: str
    trust: str
    project: str | None
    scope: str | None = Field(description="Whom a decision is for.")
    binding: bool | None = Field(description="Whether you are in that scope, if that is known.")
    author: str


class Contradiction(Trusted):
    statement: str = Field(description="The sentence of the text that was checked.")
    contradicts: str = Field(description="The sentence of the decision or entry that `id` names.")
    reason: str


class Relevant(Trusted):
    snippet: str
    disputed: bool
    outdated: Outdated | None


class CheckOutput(Output):
    conflicts: list[Contradiction]
    relevant: list[Relevant]


@tool("check", writes=False)
def check(call: Call, args: CheckInput) -> CheckOutput:
    """Before you act or send something, check its text against decisions and trusted knowledge. Returns what it
    contradicts, and what else is relevant: read that too, as not every conflict is caught. Stores nothing."""
    runtime, query = call.runtime, index.prepare(call.runtime, args.text)
    with runtime.database.read() as session:
        actor = reader(session, call.by, args, args.project)
        scope = _scope(actor, args.project == EVERY_PROJECT)
        candidates = Candidates(session, runtime.component(LiveIndex), scope)
        matches = index.find(
            session,
            runtime.component(LiveIndex),
            query,
            replace(scope, kinds=("decision", "knowledge")),
            _MOST_RELEVANT,
        )
        doubted = disputed(session, [match.document.id for match in matches], call.by)
        marks = outdated(session, actor, [match.document.id for match in matches])
    judge = Judge(runtime, _QUESTIONS, _MOST_EMBEDDED, _PATIENCE_SECONDS)
    conflicts = _contradictions(actor, find_conflicts(runtime, claims_in(args.text), candidates, judge))
    if judge.problem:
        warn(f"Checked by rule only: the conflict model {judge.problem}.")
    if len(conflicts) > _MOST_CONFLICTS:
        warn(f"These are the first {_MOST_CONFLICTS} of {len(conflicts):,} conflicts.")
    relevant = [
        Relevant(
            **_shown(actor, match.document),
            snippet=match.snippet,
            disputed=match.document.id in doubted,
            outdated=marks.get(match.document.id),
        )
        for match in matches
    ]
    return masked(CheckOutput(conflicts=conflicts[:_MOST_CONFLICTS], relevant=relevant))


def _scope(actor: Actor, everywhere: bool) -> Filters:
    projects = None if everywhere else (actor.project,)
    return Filters(seen_by=actor.by, projects=projects, audiences=tuple(actor.scopes), addressed_from_anywhere=True)


def _shown(actor: Actor, trusted: Document | Side) -> dict[str, Any]:
    reach = {"scope": trusted.scope, "binding": binds(trusted.scope, actor)}
    return vars(trusted) | reach | {"title": excerpt(trusted.title, MAX_TITLE_CHARS)}


def _contradictions(actor: Actor, findings: list[Finding]) -> list[Contradiction]:
    return [
        Contradiction(
            **_shown(actor, finding.existing),
            statement=each.new.sentence,
            contradicts=each.existing.sentence,
            reason=each.reason,
        )
        for finding in findings
        for each in finding.clashes
    ]
