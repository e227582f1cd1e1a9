"""A workspace in which every feature has been used, so that no table of a backup is empty."""

from contextlib import closing
from types import SimpleNamespace

from app.access.sign_in import welcome_link
from tests.files.samples import pdf, upload
from tests.macs.relayed import relaying
from tests.oauth.chat import Chat
from tests.support import scenes
from tests.web.browser import Site


def fill_every_table(orbit, mac, receiver):
    owner, scout = orbit.owner, orbit.agent("scout", projects=["launch"], mac_access=True)
    scout.event(message="Here")
    owner.post("/destinations", kind="webhook", url=receiver.url, topics=["needs_you"], answer_links=True)
    owner.post("/decisions", text="Ship on Fridays.")
    owner.post("/messages", to="agent:scout", text="Good morning")
    owner.patch("/briefing/schedule", send_at="07:30")
    scout.start(task="Prices", state={"page": 2})
    file = _fill_vault(orbit, scout)
    mac_call_id = _use_the_mac(orbit, mac, scout)
    scenes.work_on_tasks(scout)
    scenes.correct_a_fact(orbit, scout)
    scenes.start_agents(orbit)
    scenes.sync_a_folder(orbit)
    scout.finish(cost_usd=0.1 + 0.2)
    owner.patch("/agents/scout", instructions="Quote in euros.")
    chat = Chat(orbit)
    tokens = chat.connect()
    chat.ask()
    with closing(Site(orbit)) as site:
        site.sign_in()
    welcome_link(orbit.runtime)
    orbit.work()
    # Its text is still to be read, which leaves a job.
    upload(scout, b"Unread", "late.txt")
    share = owner.post(f"/files/{file['id']}/shares")["url"].removeprefix(orbit.url)
    orbit.runtime.settle()
    scenes.miss_a_run(orbit, "scout")
    return SimpleNamespace(scout=scout, file=file, share=share, chat=chat, tokens=tokens, mac_call_id=mac_call_id)


def _fill_vault(orbit, scout):
    owner = orbit.owner
    for price in ("€40\u2028", "€45 🙂"):
        entry = scout.result(ref="pricing", content=f"The seat price is {price}", tags=["price"])
    owner.post("/entries", content="The Pro plan costs $49 a month.", trust="authoritative", project="launch")
    scout.result(content="We quoted Pro at $59 a month.", request_id="quote")
    scout.table_write(table_ref="leads", key="id", rows=[{"id": "007", "z": None, "a": {"y": 1.0, "b": [2**70]}}])
    scout.table_write(table_ref="leads", rows=[{"id": "007", "stage": "won"}, {"id": 8, "stage": "harbour"}])
    scout.table_write(table_ref="log", rows=[{"line": number} for number in range(20)])
    owner.request("POST", "/imports?path=Note.md&project=old", content="Imported").raise_for_status()
    owner.post("/projects/old/move", to="new")
    upload(scout, b"\0first", "deck.pdf")
    return upload(scout, pdf("Quarterly forecast"), "deck.pdf", entry_id=entry["id"])


def _use_the_mac(orbit, mac, scout):
    mac.file("Documents/plan.txt", "Ship on Friday")
    with relaying(orbit, mac, orbit.agent("studio", role="mac")):
        read = scout.mac_call(name="read_file", arguments={"path": "~/Documents/plan.txt"})
        scout.mac_call(name="write_file", arguments={"path": "~/draft.txt", "content": "Waits for approval"})
    return read["call_id"]
