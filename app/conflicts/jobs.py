import math

from app.conflicts.candidates import Candidates, scope_of
from app.conflicts.checking import find_conflicts
from app.conflicts.disputes import CHECK
from app.conflicts.judging import Judge
from app.conflicts.known import read_claims
from app.conflicts.raising import raise_conflicts
from app.conflicts.sides import sides_of
from app.core.background.jobs import NotYet, job
from app.core.runtime import Runtime
from app.index.ranking.query import LiveIndex

_QUESTIONS = 40


@job(CHECK, indexing=True)
def check_for_conflicts(runtime: Runtime, subject_id: str) -> None:
    with runtime.database.read() as session:
        checks = [
            (
                side,
                Candidates(
                    session,
                    runtime.component(LiveIndex),
                    scope_of(session, side),
                    side.least_trust_above,
                    (side.id, side.supersedes),
                ),
            )
            for side in sides_of(session, subject_id)
        ]
    for side, candidates in checks:
        if not candidates:
            continue
        judge = Judge(runtime, _QUESTIONS, math.inf)
        found = find_conflicts(runtime, read_claims(runtime, side), candidates, judge)
        if judge.problem and runtime.stopping.is_set():
            raise NotYet
        if findings := [finding for finding in found if side.answers_to(finding.existing)]:
            with runtime.database.write() as session:
                raise_conflicts(session, side, findings)
