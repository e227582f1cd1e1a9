from typing import Annotated

from fastapi import Query

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.why.schemas import Explanation, Question
from app.why.service import explain

router = api_router(OwnerRoute, "why")


@router.get("/why")
def explain_topic(runtime: CurrentRuntime, owner: CurrentOwner, question: Annotated[Question, Query()]) -> Explanation:
    """The claim that stands on a topic, with its backers, disputes, evidence, history, readers and cost."""
    return explain(runtime, owner, question)
