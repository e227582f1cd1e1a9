"""What Enter does with a hit. It is the owner's own act, so it needs no card, but grants and file rules hold."""

import re
from urllib.parse import quote

from mac_agent import checks
from mac_agent.calls import Call, Mac
from mac_agent.macos import workspace
from mac_agent.panel.hits import Opening
from mac_protocol.content import defused, owners_line
from mac_protocol.errors import Invalid, MacError, Refused

_SHOWING_TOOLS = (
    *("open_file", "reveal_in_finder", "open_app", "open_event", "open_note", "open_photo", "open_reminder"),
    *("open_mail", "open_conversation"),
)
_PAGES = {"ent": "vault", "dec": "decisions", "fil": "files", "tbl": "tables", "tsk": "tasks", "inb": "inbox"}


def dashboard_page(subject_id: str) -> Opening:
    section = _PAGES.get(subject_id.partition("_")[0])
    return Opening(how="dashboard", arguments={"path": f"/{section}/{subject_id}" if section else "/"})


def open_hit(mac: Mac, wanted: Opening) -> dict[str, str]:
    """Gives a `notice` for the owner, or where this is no Mac a `link` for the page to open."""
    if wanted.how == "dashboard":
        if not re.fullmatch(r"/[\w/]*", path := str(wanted.arguments.get("path")), re.ASCII):
            raise Invalid("That is no page of the dashboard.")
        link = (mac.settings.env.get("ORBIT_PUBLIC_URL") or mac.settings.orbit_url).rstrip("/") + path
        return _show(link, "The browser") if mac.settings.macos else {"link": link}
    if wanted.how == "contact":
        if not checks.may_read(mac.context(), "search_contacts"):
            raise Refused("This Mac's grant leaves out Contacts.")
        return _show(f"addressbook://{quote(str(wanted.arguments.get('id')), safe=':')}", "Contacts")
    if wanted.how not in _SHOWING_TOOLS:
        raise Invalid(f'The panel opens nothing with "{owners_line(wanted.how)}".')
    outcome = mac.call(Call(wanted.how, wanted.arguments), lambda _: {})
    if outcome.status == "succeeded":
        return {}
    path = str(wanted.arguments.get("path", ""))
    said = outcome.text.replace(defused(path), path)
    if wanted.how == "open_file" and "reveal_in_finder" in said:
        open_hit(mac, Opening(how="reveal_in_finder", arguments=wanted.arguments))
        return {"notice": said.partition(" Show it with")[0] + " Finder shows it instead."}
    raise MacError("It was moved or deleted." if outcome.code == "not_found" else said)


def _show(link: str, app: str) -> dict[str, str]:
    if not workspace.open_link(link):
        raise MacError(f"{app} did not open.")
    return {}
