from typing import Annotated

from fastapi import Query

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.core.arguments.warnings import collect_warnings
from app.core.storage.paging import Page
from app.messages import service
from app.messages.models import Message
from app.messages.schemas import MessageCreate, MessageQuery, MessageView, NewMessage
from app.messages.sending import send_message
from app.runs.acting import as_owner

router = api_router(OwnerRoute, "messages")


@router.get("/messages")
def list_messages(runtime: CurrentRuntime, query: Annotated[MessageQuery, Query()]) -> Page[MessageView]:
    return runtime.read(service.list_messages, query)


@router.post("/messages", status_code=201)
def create_message(runtime: CurrentRuntime, owner: CurrentOwner, wanted: MessageCreate) -> NewMessage:
    with collect_warnings() as warnings, runtime.database.write() as session:
        sent = send_message(session, as_owner(owner), wanted)
        [view] = service.message_views(session, [session.get_one(Message, sent.id)])
        return NewMessage(**dict(view), warnings=warnings)
