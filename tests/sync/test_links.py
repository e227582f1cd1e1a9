from importlib import import_module
from pathlib import Path

import pytest
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

import migrations
from tests.web.conftest import chromium, page
from web import vault_browsing

__all__ = ["chromium", "page"]

HOME = """See [[harbour#Next steps|the client]], [[Port]], ![[Deck.pdf]], [terms](Clients/My%20Terms.md), [[Nowhere]].

| a |
|---|
| [[Clients/Old/Plan\\|old plan]] |

`[[Coded]]` [web](https://example.com/Coded.md) [bad](javascript:alert(1)) [[<b>x</b>]] [[1]](https://example.com)

```
[[Coded]]
```
"""


@pytest.fixture
def ids(vault):
    vault.write(
        {
            "Home.md": HOME,
            "Coded.md": "Not linked. #client/none",
            "Deck.pdf": b"%PDF-1.4",
            "Clients/Harbour.md": "---\ntags: [client/harbour]\n---\n[[Plan]] [up](../Home.md)\n\n## Next steps\nCall.",
            "Clients/My Terms.md": "---\naliases: [Port]\n---\nThe plan is net 30.",
            "Clients/Plan.md": "# Near plan\nA plan.",
            "Clients/Old/Plan.md": "# Old plan\nA plan.",
            "Clients 2/Plan.md": "# Other plan\nA plan.",
        }
    )
    vault.sync("--project", "shop")
    return {title: each["id"] for title, each in vault.entries().items()}


def test_agents_get_links_backlinks_and_a_folders_notes(ids, scout, orbit, owner):
    def titles(items):
        return [each["title"] for each in items]

    assert titles(scout.read(id=ids["Home"])["links"]) == ["Harbour", "My Terms", "Deck.pdf", "Old plan"]
    assert titles(scout.read(id=ids["Harbour"])["links"]) == ["Near plan", "Home"]
    report = scout.result(project="shop", title="Report", content="After [[near plan]].")
    scout.result(project="other", content="[[Plan]] of another project.")
    assert set(titles(scout.read(id=ids["Near plan"])["backlinks"])) == {"Harbour", "Report"}
    assert titles(scout.read(id=ids["Old plan"])["backlinks"]) == ["Home"]
    assert scout.read(id=ids["Coded"])["backlinks"] == []
    owner.patch(f"/entries/{report['id']}", content="No link.")
    assert titles(scout.read(id=ids["Near plan"])["backlinks"]) == ["Harbour"]

    owner.patch(f"/entries/{ids['Harbour']}", trust="authoritative", project="*")
    seen = orbit.agent("outsider", projects=["other"]).read(id=ids["Harbour"])
    assert seen["links"] == seen["backlinks"] == []
    hits = scout.search(query="plan", folder="/clients/")["hits"]
    assert set(titles(hits)) == {"Harbour", "My Terms", "Near plan", "Old plan"}
    assert not scout.search(query="plan", folder="Cl%")["hits"]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_the_owner_follows_links_and_browses_by_folder_and_tag(ids, page, orbit, monkeypatch):
    def follow(name):
        with page.expect_navigation():
            page.get_by_role("link", name=name).first.click()
        return set(page.locator("#results .row .title").all_inner_texts())

    page.goto(f"{orbit.url}/vault/{ids['Home']}")
    assert page.locator(".prose .unresolved").all_inner_texts() == ["Nowhere", "<b>x</b>"]
    linked = ["the client", "Port", "Embedded: Deck.pdf", "terms", "old plan", "web", "[1]"]
    assert page.locator(".prose a").all_inner_texts() == linked
    follow("the client")
    assert page.locator(":target").inner_text() == "Next steps"
    assert page.locator("section:has-text('Linked from') a").all_inner_texts() == ["Home"]
    assert follow("Clients") == {"Harbour", "My Terms", "Near plan", "Old plan"}
    assert follow("Old 1") == {"Old plan"}
    follow("All folders")
    follow("Browse by tag")
    assert follow("#client 2") == {"Harbour", "Coded"}
    # A tag that many entries have takes another statement.
    for few in (500, 0):
        monkeypatch.setattr(vault_browsing, "_FEW", few)
        page.goto(f"{orbit.url}/vault?tag=client")
        assert page.get_by_role("link", name="Clients 2").count() == 0
        assert follow("Clients 1") == {"Harbour"}


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_notes_that_were_imported_before_the_upgrade_get_their_links_and_folders(vault, cli, orbit, scout):
    vault.write({"Home.md": "See [[terms]].", "Clients/Terms.md": "# Payment\nNet 30."})
    cli("import", vault.root)
    [migration] = Path(migrations.__file__).parent.glob("versions/*_sync.py")
    with orbit.runtime.database.write() as session:
        for table in ("synced_items", "synced_folders", "mentions", "places"):
            session.execute(text(f"DROP TABLE {table}"))
        with Operations.context(MigrationContext.configure(session.connection())):
            import_module(f"migrations.versions.{migration.stem}").upgrade()
    orbit.work()
    [hit] = scout.search(query="*", folder="Clients")["hits"]
    assert [each["title"] for each in scout.read(id=hit["id"])["backlinks"]] == ["Home"]
