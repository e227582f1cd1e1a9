from importlib import import_module

from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from tests.support.servers import serving


def test_titles_that_stayed_behind_an_edit_are_repaired(settings, clock):
    with serving(settings, clock) as orbit:
        owner, scout = orbit.owner, orbit.agent("scout")
        made = owner.post("/entries", content="Pro costs fortynine.", trust="authoritative")["id"]
        given = owner.post("/entries", content="Team costs ninety.", title="Prices", trust="authoritative")["id"]
        owner.patch(f"/entries/{given}", content="Team costs more.")
        owner.patch(f"/entries/{made}", content="Pro costs fiftynine.", title="Placeholder")
        owner.patch(f"/entries/{made}", title="Pro costs fortynine.")
        owner.patch(f"/entries/{made}", tags=["money"])
        scout.result(content="Status\n\nUP", ref="status"), scout.result(content="DOWN", title="Status", ref="status")
        owner.patch(f"/entries/{scout.read(ref='status')['id']}", tags=["a"])
        with orbit.runtime.database.write() as session:
            # As 1.0.0 left it: no record of where a title came from, and the first one on every later version.
            session.execute(text("UPDATE entry_versions SET title_given = NULL"))
            session.execute(
                text("UPDATE entry_versions SET title = 'Pro costs fortynine.' WHERE title = 'Placeholder'")
            )
            session.execute(text("ALTER TABLE entries DROP COLUMN lowered_from_workspace"))
            with Operations.context(MigrationContext.configure(session.connection())):
                import_module("migrations.versions.0018_made_titles").upgrade()
    with serving(settings, clock) as orbit:
        owner, scout = orbit.owner, orbit.agent("scout")
        assert {entry["title"] for entry in scout.start()["active_knowledge"]} == {"Prices", "Pro costs fiftynine."}
        assert [hit["title"] for hit in scout.search(query="fiftynine")["hits"]] == ["Pro costs fiftynine."]
        assert scout.search(query="fortynine")["hits"] == []
        assert (scout.read(id=made, version=1)["title"], scout.read(ref="status")["title"]) == (
            "Pro costs fortynine.",
            "Status",
        )
        assert owner.patch(f"/entries/{made}", content="Pro is free.")["title"] == "Pro is free."
