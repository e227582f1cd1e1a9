import json
import subprocess
import sys

import pytest

from mac_agent.catalog import catalog
from mac_agent.reference import reference
from mac_agent.schemas import input_schema
from tests.mac_agent.launcher import ROOT

# Grants name these areas, classes and tools, so a change here changes what existing policies allow.
CATALOG = """
files read search_files read_file recent_files list_folder
files draft open_file reveal_in_finder
files write write_file move_file trash_file
files destructive delete_file
mail read search_mail read_mail search_mail_bodies list_mailboxes list_mail_accounts mail_coverage
mail draft create_mail_draft
mail write open_mail mark_mail_read
mail send send_mail reply_mail
messages read list_conversations read_conversation search_messages unread_messages
messages write open_conversation
messages send send_message
notes read search_notes read_note list_note_folders
notes draft open_note
notes write create_note append_note rename_note replace_in_note set_note_body delete_note
notes write create_note_folder rename_note_folder
notes destructive delete_note_folder
contacts read search_contacts
contacts write create_contact add_to_contact rename_contact
contacts destructive delete_contact
calendar read list_events search_events list_calendars find_free_time calendar_coverage
calendar draft open_event
calendar write create_event reschedule_event set_event_alarms move_event
calendar destructive delete_event
reminders read list_reminders search_reminders list_reminder_lists
reminders draft open_reminder
reminders write create_reminder update_reminder complete_reminder
reminders destructive delete_reminder
photos read search_photos
photos draft open_photo
maps read search_places get_directions get_map_link
maps draft drop_pin
music read now_playing search_music
music draft control_playback
apps read get_frontmost_context list_running_apps
apps draft open_app hide_app
apps write open_url quit_app
system read list_shortcuts
system draft notify
system write run_shortcut set_appearance set_volume
clipboard read read_clipboard
clipboard write set_clipboard
browser read browser_snapshot browser_screenshot
browser draft browser_scroll browser_close
browser write browser_open browser_click browser_type browser_select browser_back
screen read observe_screen capture_screen
screen draft focus_element scroll_element
screen write press_element type_text press_key select_item choose_menu drag_element
web read search_web
"""
SERVER = {"app", "web", "mcp_server", "migrations", "sqlalchemy", "fastapi"}
LOADED_ON_FIRST_USE = {"mcp", "numpy", "playwright", "pydantic_ai", "pypdfium2"}


def test_the_catalog_holds_exactly_these_tools_with_their_classes():
    rows = [row.split() for row in CATALOG.strip().splitlines()]
    wanted = {name: (area, risk) for area, risk, *names in rows for name in names}
    assert {tool.name: (tool.area, tool.risk.value) for tool in catalog().values()} == wanted


def test_every_tool_is_described_with_a_flat_schema():
    for tool in catalog().values():
        schema = input_schema(tool)
        assert tool.description and all("type" in part for part in schema["properties"].values()), tool.name
        assert not [word for word in ("$ref", "anyOf", "oneOf", "allOf") if word in json.dumps(schema)], tool.name


def test_the_reference_page_is_current():
    page = (ROOT / "docs/mac/tools.md").read_text()
    assert page == reference(), "run: python -m mac_agent.reference > docs/mac/tools.md"


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("['mac_agent.cli', 'mac_agent.relay.loop']", SERVER | LOADED_ON_FIRST_USE),
        ("[m.name for m in pkgutil.walk_packages(mac_agent.__path__, 'mac_agent.') if '__' not in m.name]", SERVER),
    ],
    ids=["when idle", "at all"],
)
def test_what_the_mac_agent_does_not_import(modules, unwanted):
    code = f"""import pkgutil, sys, mac_agent.catalog
mac_agent.catalog.catalog()
list(map(__import__, {modules}))
print(*sys.modules)"""
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert "mac_agent.relay.loop" in loaded and unwanted.isdisjoint(loaded.split())
