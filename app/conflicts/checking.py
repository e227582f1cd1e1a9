"""Finding what a text contradicts. Nothing here writes, or holds a connection while it compares."""

from dataclasses import dataclass

from app.conflicts.candidates import Candidates
from app.conflicts.detector.claims import Claim
from app.conflicts.detector.comparing import compare
from app.conflicts.detector.rules import Clash
from app.conflicts.judging import Judge
from app.conflicts.known import KnownClaims, read_claims
from app.conflicts.sides import Side, standing_side
from app.core.runtime import Runtime


@dataclass(frozen=True)
class Finding:
    existing: Side
    clashes: list[Clash]


def find_conflicts(runtime: Runtime, claims: list[Claim], candidates: Candidates, judge: Judge) -> list[Finding]:
    """The most trusted first. Of a text that has been read before, only a clash has anything fetched."""
    if not claims:
        return []
    near = candidates.near(runtime, claims, judge.embedder() if judge.questions else None)
    known, findings = runtime.component(KnownClaims), []
    # There are too many exploratory texts to spend the model's time on.
    trusted, exploratory = ([each for each in near if bool(each.trust_level) == it] for it in (True, False))
    for group, opinion in ((trusted, judge), (exploratory, None)):
        readings = [known.of(candidate) for candidate in group]
        found = compare(claims, [reading.claims for reading in readings], opinion) if group else []
        for candidate, reading, clashes in zip(group, readings, found, strict=True):
            side = runtime.read(standing_side, candidate.id) if clashes else None
            if side and side.version != reading.version:
                (clashes,) = compare(claims, [read_claims(runtime, side)], opinion)
            if side and clashes:
                findings.append(Finding(side, clashes))
    return findings
