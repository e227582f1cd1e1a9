from collections.abc import Callable

from app.core.arguments.fields import Slug
from app.core.tools.registry import Call, Output, WriteInput, tool
from app.entries.filing import file_entry, prepare_draft
from app.entries.schemas import Filed, Filing
from app.runs.acting import act


class ResultInput(WriteInput, Filing):
    project: Slug | None = None


class ResultOutput(Output, Filed):
    pass


@tool("result", writes=True, slow=True)
def result(call: Call, args: ResultInput) -> Callable[[], ResultOutput]:
    """File finished work in the vault, where the owner and later runs find it. Use trust conclusion for what you
    verified. A proposal of knowledge, or a change to the owner's text or to more trusted work, waits for the owner
    (pending_review). A repeat of your latest result returns that entry."""
    draft = prepare_draft(call.runtime, args)
    return lambda: ResultOutput(**dict(file_entry(call.begin(), act(call, args, args.project), draft)))
