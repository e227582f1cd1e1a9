"""Everything that the owner can read of a workspace, and whether a later answer still says the same."""

import hashlib
import json

from tests.compatibility.sample import MAC


def everything_readable(orbit):
    """Answers by path."""
    answers = {}

    def read(path):
        answers[path] = answer_to(orbit, path)
        return answers[path]

    def each(path, field="id"):
        return [item[field] for item in read(path)["items"]]

    for path in ("keys", "sign-ins", "projects", "messages", "destinations", "deliveries", "briefing/schedule"):
        read(f"/{path}")
    read("/briefing"), read("/imports?project=launch"), read(f"/macs/{MAC}"), read(f"/macs/{MAC}/disclosures")
    for group in ("needs_action", "ready_to_file", "recently_actioned"):
        for item in each(f"/inbox?group={group}"):
            read(f"/inbox/{item}")
    for agent in each("/agents"):
        read(f"/agents/{agent}"), read(f"/agents/{agent}/instructions")
    for task in each("/tasks"):
        read(f"/tasks/{task}")
    for path in ("asks", "prices", "runners", "sync/folders?project=notes"):
        read(f"/{path}")
    for run in each("/runs"):
        read(f"/runs/{run}")
    for decision in each("/decisions"):
        read(f"/decisions/{decision}/versions")
    for call in each(f"/macs/{MAC}/calls"):
        read(f"/mac-calls/{call}")
    for entry in each("/entries") + each("/entries?status=archived") + each("/entries?status=superseded"):
        for number in each(f"/entries/{entry}/versions", "version"):
            read(f"/entries/{entry}?version={number}")
    for file in each("/files"):
        read(f"/files/{file}/shares")
        for number in each(f"/files/{file}/versions", "version"):
            read(f"/files/{file}/content?version={number}")
    for table in read("/tables")["items"]:
        path, project = f"/tables/{table['table_ref']}", f"project={table['project']}"
        for number in each(f"{path}/versions?{project}", "version"):
            read(f"{path}/rows?{project}&version={number}"), read(f"{path}/versions/{number}/changes?{project}")
    return answers


def answer_to(orbit, path):
    response = orbit.owner.request("GET", path).raise_for_status()
    if "/content" in path:
        return hashlib.sha256(response.content).hexdigest()
    # Links begin with the server's address, whose port is new each time.
    return json.loads(response.text.replace(orbit.url, ""))


def changes(old, new, place):
    """A later answer may have more fields, and an Inbox item more resolutions."""
    if place.endswith("> resolutions") and set(old) <= set(new):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old:
            yield from changes(old[name], new.get(name, "(missing)"), f"{place} > {name}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True)):
            yield from changes(*pair, f"{place} > {number}")
    elif old != new:
        yield f"{place}: was {old!r}, is {new!r}"
