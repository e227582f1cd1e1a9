"""Finding what a text contradicts. Nothing here writes, or holds a connection while it compares."""

from dataclasses import dataclass

from app.conflicts.candidates import Candidates
from app.conflicts.detector.claims import Claim
from app.conflicts.detector.matching import Matcher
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
    near, findings = candidates.near(runtime, claims), []
    judged, known = Matcher(claims, judge), runtime.component(KnownClaims)
    by_rule = Matcher(claims)
    for candidate in near:
        # There are too many exploratory texts to spend the model's time on.
        matcher = judged if candidate.trust_level else by_rule
        reading = known.of(candidate)
        if not (clashes := list(matcher.clashes(reading.claims, one_of=len(near)))):
            continue
        side = runtime.read(standing_side, candidate.id)
        if side and side.version != reading.version:
            clashes = list(matcher.clashes(read_claims(runtime, side), one_of=len(near)))
        if side and clashes:
            findings.append(Finding(side, clashes))
    return findings
