"""Every feature and what it brings, the lowest first. What is not listed in this package does not run."""

from app.core.tools.registry import Tool
from app.core.wiring import Wiring
from app.features.basics import BASICS
from app.features.oversight import OVERSIGHT
from app.features.work import WORK
from app.features.workspace import WORKSPACE

FEATURES = [*BASICS, *WORK, *OVERSIGHT, *WORKSPACE]

WIRING = Wiring(
    (part for feature in FEATURES for part in feature.named_parts()),
    (listener for feature in FEATURES for listener in feature.listeners),
)
TOOLS = WIRING.of(Tool)
