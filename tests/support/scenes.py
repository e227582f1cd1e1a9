"""Short uses of a feature each, for the workspaces that must have a row in every table."""

import subprocess

from app.supervision.models import Unanswered
from tests.runner.machines import StandIn
from tests.support import needs
from tests.support.servers import environment


def work_on_tasks(scout):
    first = scout.task_add(title="Collect prices", due="2031-01-31")
    scout.task_add(title="Report", blocked_by=[first["id"]])
    scout.task_claim()
    scout.task_update(id=first["id"], note="Half of them")
    scout.ask(question="Kettles too?", options=["yes", "no"])


def correct_a_fact(orbit, scout):
    owner = orbit.owner
    fact = owner.post("/entries", content="Delivery takes 5 days.", trust="authoritative", project="launch")
    scout.result(content="We promised delivery in 5 days. See [[Terms]].", sources=[fact["id"]])
    owner.patch(f"/entries/{fact['id']}", content="Delivery takes 9 days.")
    wrong = scout.result(content="The warehouse closes on Sundays.", trust="authoritative")
    [item] = (item for item in owner.inbox() if item["subject_id"] == wrong["id"])
    owner.resolve(item, "reject_as_false")
    owner.post("/tables/rates/rows?project=launch", rows=[{"to": "Leeds", "fee": 4}], key="to", entry_id=fact["id"])
    scout.table_write(table_ref="rates", rows=[{"to": "Leeds", "fee": 1}])


def start_agents(orbit):
    owner, runner = orbit.owner, StandIn(orbit)
    owner.put("/prices/small", input_usd=0.5, output_usd=2)
    orbit.http.get(owner.post("/agents/disk/ping-url", create=True)["url"] + "/start").raise_for_status()
    owner.post("/messages", to="agent:coder", text="Look at the tests")
    runner.end(runner.start(), answer="They pass")
    orbit.agent("listener").start()
    owner.post("/messages", to="agent:listener", text="News for your open run")


def sync_a_folder(orbit):
    (folder := orbit.home.parent / "Notes").mkdir()
    (folder / "Terms.md").write_text("Invoices are due in 30 days.")
    command = [needs.program("orbit"), "sync", folder, "--project", "notes"]
    subprocess.run(command, env=environment(orbit.home), check=True)


def miss_a_run(orbit, agent_id):
    with orbit.runtime.database.write() as session:
        session.add(Unanswered(agent_id=agent_id, due_at=session.now, misses=1))
