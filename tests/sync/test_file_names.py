from tests.search.test_tags_and_names import titles


def test_a_synced_note_is_found_by_its_present_file_name(vault, owner):
    vault.write({"C# tips.md": "# Hints\n\nUse var."})
    vault.sync()
    assert titles(owner, "C#") == ["Hints"]
    vault.move("C# tips.md", "syncAcmeOrders.md")
    vault.sync()
    assert (titles(owner, "C#"), titles(owner, "Acme")) == ([], ["Hints"])
