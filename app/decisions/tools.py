from typing import Literal

from pydantic import Field

from app.citations.schemas import Sources
from app.core.arguments.fields import Name, Slug
from app.core.errors import Invalid
from app.core.tools.registry import Call, Output, WriteInput, tool
from app.decisions.changes import end_decision, file_decision
from app.decisions.schemas import DecisionCreate, DecisionFields, DecisionText
from app.runs.acting import act


class DecideInput(WriteInput, DecisionFields):
    text: DecisionText | None = Field(None, description="The rule, in a sentence or two.")
    supersedes: Name | None = Field(None, description="The id of your decision that this replaces.")
    sources: Sources = Field(None, description="As in orbit_result.")
    id: Name | None = None
    status: Literal["done", "closed"] | None = None
    project: Slug | None = None


class DecideOutput(Output):
    id: str
    version: int
    status: str
    scope: str


@tool("decide", writes=True)
def decide(call: Call, args: DecideInput) -> DecideOutput:
    """Record a rule that later runs must follow (a finding goes to orbit_result instead). The scope defaults to your
    project. For that or for yourself it holds at once; any other scope is proposed to the owner. To end one of your
    own, send its id and a status."""
    if args.id and args.status:
        decision = end_decision(
            call.begin(), act(call, args, args.project, drastic=True), args.id, args.status, args.rationale
        )
        if args.text not in (None, decision.text) or args.supersedes or args.sources:
            raise Invalid(
                "Ending a decision files no new one. To replace it, send text with supersedes, and no status."
            )
    elif args.text and not (args.id or args.status):
        wanted = DecisionCreate.model_construct(**{name: getattr(args, name) for name in DecisionCreate.model_fields})
        decision = file_decision(call.begin(), act(call, args, args.project, drastic=True), wanted)
    else:
        raise Invalid(
            "Send text to file a decision, or id with status (done or closed) to end one. "
            "To change one, send the new text with supersedes."
        )
    status = decision.status_at(call.begin().now)
    return DecideOutput(id=decision.id, version=decision.version, status=status, scope=decision.scope)
