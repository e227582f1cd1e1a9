"""Asking the inference model whether a passage states the old fact, or only has its value and some of its words."""

import math
from collections.abc import Callable, Sequence

from app.corrections.matching.claims import Claim
from app.corrections.matching.mentions import Mention
from app.corrections.matching.tokens import Token

# For a premise and a hypothesis, the odds of contradiction, entailment and neither.
Inference = Callable[[str, str], Sequence[float]]

# The model reads only so much, and is slower the more it reads.
_MOST_CHARS, _MOST_OF_A_FRAME = 300, 120


def entailment_signs(infer: Inference, claim: Claim, mention: Mention, found: Token) -> dict[str, float]:
    """Empty if either is too long to ask about."""
    passage, value = mention.passage, claim.value[0]
    said = levelled = passage.text
    if passage.columns:
        cells = zip(passage.columns.split(" | "), said.split(" | "), strict=False)
        said = levelled = ", ".join(f"{column}: {cell}" for column, cell in cells)
    elif len(claim.value) == 1:
        # The model does not know that a fortnight is 14 days.
        levelled = said[: found.start] + value.text + said[found.end :]
    if max(len(said), len(value.sentence)) > _MOST_CHARS:
        return {}
    frames = (each[-_MOST_OF_A_FRAME:] for each in (mention.text.title, passage.heading, passage.before))
    framed = " ".join(f"{each.rstrip('.')}." for each in (*frames, levelled) if each)
    return {
        "states the fact": _log(infer(framed, value.sentence)[1]),
        # To the model, the same value said of another thing is a contradiction.
        "at odds with the fact": _log(infer(value.sentence, said)[0]),
    }


def _log(chance: float) -> float:
    return math.log(max(chance, 1e-6)) / 5
