"""A small workspace with something of every kind, made through the public routes."""

from tests.oauth.chat import Chat
from tests.support import scenes
from tests.support.receiver import deliver

MAC, MAC_INSTANCE = "studio", "i" * 16
BINARY = bytes(range(256))
FIRST_RESULT = {
    "content": "# Kettles\nA kettle costs 30 €.",
    "ref": "kettles",
    "tags": ["prices"],
    "request_id": "once",
}


def fill(orbit, receiver):
    """Returns the secrets that it made, by kind."""
    hook = orbit.owner.post(
        "/destinations", kind="webhook", url=receiver.url, topics=["decisions", "needs_you"], answer_links=True
    )
    for part in (_agents, _knowledge, _tables, _conversation, _renames, _work):
        part(orbit)
    secrets = _files(orbit) | _mac(orbit) | _sign_ins(orbit)
    deliver(orbit)
    # The receiver's port will be someone else's by the time this workspace is opened again.
    orbit.owner.patch(f"/destinations/{hook['id']}", enabled=False)
    return secrets


def leave_work_undone(orbit):
    """Jobs, and bytes that wait for their commit."""
    scout = orbit.agent("scout")
    scout.result(content="The truck is late.")
    orbit.http.put(scout.file_init(ref="unfinished.bin", size=1)["upload_url"], content=b"x").raise_for_status()


def _agents(orbit):
    scout = orbit.agent("scout")
    scout.declare(role="Watches prices", department="research", project="sales", surface="cron")
    scout.ready(schedule="0 7 * * 1-5", timezone="Europe/Berlin")
    scout.update_self(instructions="Name the source of each price.", reason="One was wrong.")
    orbit.owner.patch("/agents/scout", monthly_budget_usd=20)
    orbit.agent("writer").start(run_id="failed")
    orbit.agent("writer").finish("failed", summary="The printer was out of paper.")


def _knowledge(orbit):
    owner, scout = orbit.owner, orbit.agent("scout")
    decision = owner.post("/decisions", text="Quote prices in dollars.", rationale="Most buyers ask for it.")
    owner.patch(f"/decisions/{decision['id']}", text="Quote prices in euros.")
    owner.post("/entries", content="The warehouse is in Köln.", trust="authoritative")
    scout.start(run_id="first", task="Compare prices")
    scout.event(message="Reading the catalogues", level="warning")
    scout.result(**FIRST_RESULT)
    scout.result(content="# Kettles\nA kettle costs 32 €. 記録", ref="kettles", trust="conclusion")
    scout.result(content="The physician prescribed antibiotics for the infection.", kind="note")
    scout.result(content="The warehouse is in Bonn.", trust="authoritative")
    scout.decide(text="Check prices weekly.")
    scout.decide(text="Every report names its source.", scope="all")
    owner.resolve(owner.inbox("ready_to_file", kind="result")[0], "approve")
    scout.finish(summary="Compared.", cost_usd=0.25, tokens=1200)


def _tables(orbit):
    scout = orbit.agent("scout")
    report = scout.result(content="The suppliers so far.")
    rows = [{"name": "North", "price": 30.5, "open": True}, {"name": "South", "price": None, "notes": ["far"]}]
    scout.table_write(table_ref="suppliers", key="name", rows=rows, entry_id=report["id"])
    scout.table_write(table_ref="suppliers", rows=[{"name": "North", "price": 31}])
    scout.table_write(table_ref="suppliers", rows=[{"name": "South"}], mode="delete")
    scout.table_write(table_ref="stock", rows=[{"shelf": shelf, "kettles": shelf * 3} for shelf in range(12)])


def _files(orbit):
    scout = orbit.agent("scout")
    for price in (30, 32):
        prices = scout.file_put_text(ref="prices.csv", content=f"item,price\nsamovar,{price}\n")
    share = orbit.owner.post(f"/files/{prices['id']}/shares", label="For the buyer", version=1)
    upload = scout.file_init(ref="bytes.bin", size=len(BINARY))
    orbit.http.put(upload["upload_url"], content=BINARY).raise_for_status()
    scout.file_commit(upload_id=upload["upload_id"])
    imported = {"project": "launch", "path": "notes/plan.md"}
    orbit.owner.request("POST", "/imports", params=imported, content="# Plan\nShip in May.").raise_for_status()
    return {"share": share["url"].removeprefix(orbit.url)}


def _conversation(orbit):
    question = orbit.agent("scout").message(text="Shall I include teapots?", needs_reply=True)
    orbit.owner.post("/messages", text="Yes, include them.", reply_to=question["id"])
    orbit.owner.patch("/briefing/schedule", send_at="06:30")


def _renames(orbit):
    orbit.agent("writer").result(content="A first draft.", project="drafts")
    orbit.owner.post("/projects/drafts/move", to="launch")


def _work(orbit):
    buyer = orbit.agent("buyer", projects=["launch"])
    buyer.start(state={"page": 2})
    scenes.work_on_tasks(buyer)
    scenes.correct_a_fact(orbit, buyer)
    scenes.start_agents(orbit)
    scenes.sync_a_folder(orbit)
    scenes.miss_a_run(orbit, "writer")


def _mac(orbit):
    mac, assistant = orbit.agent(MAC, role="mac"), orbit.agent("assistant", mac_access=True)
    tool = {"name": "read_file", "area": "files", "risk": "read", "description": "", "input_schema": {}, "needs": []}
    hello = {"version": "1", "macos": True, "confirm": "dashboard", "tools": [tool | {"off": None}]}
    mac.api.post("/mac/hello", instance=MAC_INSTANCE, **hello)
    call = assistant.mac_call(name="read_file", arguments={"path": "~/a.txt"}, wait_seconds=0)["call_id"]
    mac.api.post(f"/mac/calls/{call}/claim", instance=MAC_INSTANCE, approved=False)
    outcome = {"status": "succeeded", "text": "Hello.", "disclosed": {"file": 1}}
    mac.api.post(f"/mac/calls/{call}/report", approved=False, result=outcome)
    assistant.mac_call(call_id=call, wait_seconds=0)
    assistant.mac_call(name="read_file", arguments={"path": "~/b.txt"}, wait_seconds=0)
    return {"mac": mac.key, "mac_access": assistant.key}


def _sign_ins(orbit):
    orbit.http.post("/sign-in", data={"key": orbit.owner.key})
    [cookie] = orbit.http.cookies.values()
    orbit.http.cookies.clear()
    orbit.owner.post("/sign-in-links")
    chat = Chat(orbit)
    chat.ask()
    clerk = orbit.agent("clerk", projects=["launch"])
    return {"browser": cookie, "oauth": chat.connect()["access_token"], "limited": clerk.key}
