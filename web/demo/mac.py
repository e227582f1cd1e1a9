"""A Mac that has gone to sleep, with a few receipts and a card that waits."""

from typing import Any

from app.access.schemas import KeyCreate
from app.access.service import create_key
from app.agents.service import get_agent
from app.core.principal import Principal
from app.core.storage.session import Session
from app.macs import answers, queue, service
from mac_protocol import wire
from mac_protocol.outcomes import Effect, Outcome
from mac_protocol.plans import Card, CardField, Risk
from mac_protocol.results import Item, Result, Target
from web.demo import Demo

_MAC = "studio-mac"
_FOLDER = "~/Documents/Invoices"
_INVOICES = [
    Item("file", f"{vendor}.pdf", "Documents ▸ Invoices", details={"Path": f"{_FOLDER}/{vendor}.pdf"})
    for vendor in ("Hosting", "Telephony", "Accounting")
]
_TOOLS = [
    wire.ToolOffer(name=name, area=area, risk=risk, description=about, input_schema={}, needs=[], off=None)
    for name, area, risk, about in (
        ("search_files", "files", Risk.READ, "Find files by their names or contents."),
        ("read_file", "files", Risk.READ, "Read the text of a file."),
        ("create_reminder", "reminders", Risk.WRITE, "Add a reminder to a list."),
    )
]
_REMINDER = Card(
    "Create reminder",
    [CardField("Title", "Pay the accounting invoice", "title"), CardField("List", "Finance")],
    verb="Create",
)


def _call(
    session: Session, by: Principal, key_id: str, arguments: dict[str, Any], effect: Effect, answer: Result | Card
) -> None:
    mac = service.get_mac(session, _MAC)
    call = queue.submit(session, by, mac, queue.Asker("bookkeeper", key_id), effect.tool, arguments)
    queue.claim(session, by, mac, call, approved=False)
    result = wire.Waiting(effect=effect, card=answer) if isinstance(answer, Card) else Outcome.of_result(answer, effect)
    answers.report(session, by, call, wire.Report(approved=False, result=result))


def fill(demo: Demo) -> None:
    demo.ago(minutes=1)
    demo.call(_MAC, "declare", role="Mac agent", surface="mac")
    demo.call(_MAC, "ready")
    hello = wire.Hello(instance="sample-workspace", version="sample", macos=True, confirm="dashboard", tools=_TOOLS)
    demo.runtime.write(lambda session: service.greet(session, demo.owner, get_agent(session, _MAC), hello))
    key = demo.runtime.write(
        create_key, demo.owner, KeyCreate(name="Bookkeeper's Mac access", agent_id="bookkeeper", mac_access=True)
    )
    found = Result("Three files.", items=_INVOICES, disclosed={"file names": len(_INVOICES)})
    demo.runtime.write(
        _call, demo.owner, key.id, {"query": "invoice"}, Effect(tool="search_files", risk=Risk.READ), found
    )
    demo.wait(5)
    path = f"{_FOLDER}/Accounting.pdf"
    read = Result("Invoice 017730: 650.00, due on receipt.", disclosed={"files": 1}, targets=[Target("file", path)])
    demo.runtime.write(_call, demo.owner, key.id, {"path": path}, Effect(tool="read_file", risk=Risk.READ), read)
    demo.wait(5)
    effect = Effect(tool="create_reminder", risk=Risk.WRITE, targets=[Target("list", "Finance")])
    demo.runtime.write(
        _call, demo.owner, key.id, {"title": "Pay the accounting invoice", "list": "Finance"}, effect, _REMINDER
    )
