from app.core.arguments.fields import Slug
from app.core.tools.registry import Call, Output, WriteInput, tool
from app.messages.schemas import MessageCreate, Sent
from app.messages.sending import send_message
from app.runs.acting import act


class MessageInput(WriteInput, MessageCreate):
    project: Slug | None = None


class MessageOutput(Output, Sent):
    pass


@tool("message", writes=True)
def message(call: Call, args: MessageInput) -> MessageOutput:
    """Send a message, by default to the owner, or with reply_to to whoever sent that one. With needs_reply, do not
    wait: the answer comes in pending_messages of a later heartbeat. For work use orbit_task_add, and for the owner's
    approval orbit_ask."""
    return MessageOutput(**dict(send_message(call.begin(), act(call, args, args.project), args)))
