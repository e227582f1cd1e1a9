"""Where credentials are noticed: in a tool's arguments, in what is indexed, and in what pings and runners report."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from sqlalchemy import select

from app.core.arguments.inputs import Input
from app.core.arguments.warnings import warn
from app.core.background.sweeps import sweep
from app.core.credentials.finding import Credential, find, find_in, load_rules
from app.core.principal import ORBIT
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.core.storage.state import get_state, set_state
from app.core.tools.registry import Call, Output, WriteCheck
from app.events import CredentialsIndexed, Logged, RunClosed
from app.inbox.models import InboxItem
from app.inbox.service import NewItem, open_item
from app.index.models import IndexedDocument
from app.index.store import put_again
from app.runs.models import Run
from app.secrets.traces import Trace

KIND = "secret"
# Redacting indexes the text again, which raises an item for any that are left.
_MOST_IN_AN_ITEM = 200
# `find` names what is being taken out, and a URL to resume at is meant to hold a token.
_NOT_STORED_AS_TEXT = ("find", "resume_url", "agent_id", "run_id", "request_id")
_PLACES = {
    "ent": "an entry",
    "dec": "a decision",
    "fil": "a file",
    "tbl": "a table",
    "tsk": "a task",
    "ask": "an ask",
    "msg": "a message",
    "run": "a run",
}
_CHECKED_THROUGH, _CHECKED_AT_ONCE = "secrets_checked_through", 200


def traces_of(item: InboxItem) -> list[Trace]:
    return [Trace(**each) for each in (item.detail or {}).get("secrets", [])]


def set_traces(item: InboxItem, traces: Iterable[Trace]) -> None:
    item.detail = {"secrets": [each._asdict() for each in traces]}


def tell_owner(
    session: Session, found: Sequence[Credential], subject_id: str, agent_id: str | None, project: str | None
) -> None:
    """A subject has one open item. A value that the owner has dismissed for it does not come up again."""
    session.lock(f"secret:{subject_id}")
    items = session.scalars(select(InboxItem).filter_by(subject_id=subject_id, kind=KIND)).all()
    known = {trace.digest for item in items for trace in traces_of(item)}
    new = [trace for trace in map(Trace.of, found) if trace.digest not in known]
    if not new:
        return
    item = next((each for each in items if each.state == "open"), None)
    if item is None:
        place = _PLACES.get(subject_id.partition("_")[0], f"what {subject_id} keeps")
        wanted = NewItem(KIND, subject_id, f"There seems to be a secret in {place}", 1, agent_id, project)
        item = session.get_one(InboxItem, open_item(session, ORBIT, wanted))
    # For the owner's imports and syncs, which are no tool calls.
    _warn_writer(found)
    set_traces(item, [*traces_of(item), *new][:_MOST_IN_AN_ITEM])


def _warn_writer(found: Iterable[Credential]) -> None:
    rules = ", ".join(sorted({each.rule for each in found}))
    warn(
        f"This seems to hold a secret ({rules}). It was stored, and the owner is asked to redact it. "
        "Never write a credential to Orbit: say where it is kept instead."
    )


def _check_arguments(call: Call, args: Input) -> Callable[[Output], None] | None:
    # Even for short arguments: masking the answer would otherwise load them inside the transaction.
    load_rules()
    sent = (value for name, value in vars(args).items() if value and name not in _NOT_STORED_AS_TEXT)
    found = list(dict.fromkeys(each for value in sent for each in find_in(value)))
    return partial(_report_call, call, args, found) if found else None


def _report_call(call: Call, args: Input, found: list[Credential], output: Output) -> None:
    _warn_writer(found)
    session, project = call.begin(), getattr(call.listener or output, "project", None)
    agent_id = getattr(call.listener or args, "agent_id", None) or call.by.agent_id
    subject_id = getattr(output, "id", None)
    if not isinstance(subject_id, str):
        run = select(Run.id).filter_by(agent_id=agent_id, run_id=getattr(output, "run_id", None))
        subject_id = session.scalar(run) or agent_id
    # A listener below may have seen it first, and knows its place better.
    if rest := [each for each in found if each not in session.info.get(KIND, ())]:
        tell_owner(session, rest, subject_id or "an agent", agent_id, project)


ARGUMENT_CHECK = WriteCheck("secrets", _check_arguments)


def report_credentials(session: Session, event: CredentialsIndexed | Logged | RunClosed) -> None:
    if isinstance(event, CredentialsIndexed):
        found, subject_id = event.found, event.subject_id
    else:
        run = session.get(Run, event.run_key) if isinstance(event, RunClosed) else None
        found, subject_id = find((run.summary or "") if run else event.text), event.run_key or event.agent_id
    if found and subject_id:
        session.info.setdefault(KIND, set()).update(found)
        tell_owner(session, found, subject_id, event.agent_id, event.project)


@sweep(seconds=3600)
def check_earlier_documents(runtime: Runtime) -> None:
    """Once, for what was indexed before Orbit looked for secrets. At every start it also loads the rules."""
    load_rules()
    while (through := runtime.read(get_state, _CHECKED_THROUGH) or 0) != "all" and not runtime.stopping.is_set():
        later = select(IndexedDocument.key).where(IndexedDocument.key > through).order_by(IndexedDocument.key)
        with runtime.database.read() as session:
            keys = session.scalars(later.limit(_CHECKED_AT_ONCE)).all()
            texts = select(IndexedDocument.key, IndexedDocument.title, IndexedDocument.text)
            rows = session.execute(texts.where(IndexedDocument.key.in_(keys)))
            holding = [key for key, title, text in rows if find(title) or find(text)]
        with runtime.database.write() as session:
            for key in holding:
                put_again(session, key)
            set_state(session, _CHECKED_THROUGH, keys[-1] if len(keys) == _CHECKED_AT_ONCE else "all")
