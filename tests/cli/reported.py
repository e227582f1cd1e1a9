"""What `orbit run` has reported, as the owner sees it."""


def runs(owner):
    """Oldest first."""
    return [owner.get(f"/runs/{run['id']}") for run in reversed(owner.get("/runs")["items"])]


def events(run):
    return [event["message"] for event in run["events"]]


def filed(owner, run):
    return [owner.get(f"/entries/{item['id']}")["content"] for item in shipped(run, "entry")]


def stored_files(owner, run):
    return [
        owner.http.get(f"/api/v1/files/{item['id']}/content", headers={"Authorization": f"Bearer {owner.key}"}).content
        for item in shipped(run, "file")
    ]


def shipped(run, kind):
    return [item for item in run["shipped"] if item["kind"] == kind]
