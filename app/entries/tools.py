from collections.abc import Callable

from pydantic import Field

from app.core.arguments.fields import Slug
from app.core.tools.registry import Call, Output, WriteInput, tool
from app.entries.drafts import prepare_draft
from app.entries.filing import file_entry
from app.entries.schemas import Filed, Filing
from app.entries.similar import Conclusions, Similar, still_standing
from app.runs.acting import act


class ResultInput(WriteInput, Filing):
    project: Slug | None = None


class ResultOutput(Output, Filed):
    similar: list[Similar] = Field([], description="Earlier conclusions that this one may outdate.")


@tool("result", writes=True, slow=True)
def result(call: Call, args: ResultInput) -> Callable[[], ResultOutput]:
    """File finished work in the vault, where the owner and later runs find it. Use trust conclusion for what you
    verified. A proposal of knowledge, or a change to the owner's text or to more trusted work, waits for the owner
    (pending_review). A repeat of your latest result returns that entry."""
    draft = prepare_draft(call.runtime, args)
    conclusions = call.runtime.component(Conclusions) if args.trust in ("conclusion", "authoritative") else None

    def file() -> ResultOutput:
        session, actor = call.begin(), act(call, args, args.project)
        alike = conclusions.like(session, actor.project, draft.title, args.content) if conclusions else []
        filed = file_entry(session, actor, draft)
        others = [each for each in alike if each not in (filed.id, args.supersedes)]
        return ResultOutput(**dict(filed), similar=still_standing(session, actor.project, others))

    return file
