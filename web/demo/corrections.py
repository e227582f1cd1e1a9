"""The owner corrects a fact that two reports rest on."""

from app.corrections.marking import mark_outdated
from app.corrections.recording import corrections_of
from app.entries.editing import create_entry, update_entry
from app.entries.schemas import EntryCreate, EntryUpdate
from web.demo import Demo


def fill(demo: Demo) -> None:
    demo.ago(days=2, hours=3)
    fact = EntryCreate(content="Database backups are kept for 14 days.", trust="authoritative", project="platform")
    fact_id = demo.runtime.write(create_entry, demo.owner, fact).id
    demo.call("uptime", "heartbeat", status="running", task="Rehearse a restore", project="platform")
    drill = "# Restore drill\n\nA restore took nine minutes. Database backups go back two weeks."
    demo.call("uptime", "result", content=drill, trust="conclusion", sources=[fact_id, "https://example.com/backups"])
    plan = "# Recovery plan\n\nRestore the newest backup, then replay the queue."
    demo.call("uptime", "result", content=plan, sources=[fact_id])
    demo.wait(600)
    demo.call("uptime", "heartbeat", status="idle", summary="Restored a backup", cost_usd=0.06)
    demo.ago(hours=5)
    demo.runtime.write(update_entry, demo.owner, fact_id, EntryUpdate(content="Database backups are kept for 35 days."))
    for correction in demo.runtime.read(corrections_of, fact_id):
        mark_outdated.handler(demo.runtime, correction.id)
