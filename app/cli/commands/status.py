from app.cli.output import Json, local_time, print_json, print_table, say
from app.cli.owner import owner_client


def command(as_json: Json = False) -> None:
    with owner_client() as orbit:
        status = orbit.api.get("/status")
        agents = list(orbit.api.items("/agents", limit=500))
        inbox = {
            group: sum(1 for _ in orbit.api.items("/inbox", group=group, limit=500))
            for group in ("needs_action", "ready_to_file")
        }
    if as_json:
        print_json(status | inbox | {"inbox": sum(inbox.values()), "agents": agents})
        return
    index = status["search"]
    model = f"{index['model']} is {index['state']}" if index["model"] else "by keyword only"
    if index["state"] in ("loading", "unavailable"):
        model += f" ({index['problem']})" if index["problem"] else ""
        model += ", so with the former model" if index.get("former_in_use") else ", so by keyword only"
    unavailable = f"{index.get('reranker')} is unavailable ({index.get('reranker_problem')})"
    facts = [
        ("Orbit", f"{status['version']} at {orbit.api.url}"),
        ("Database", status["database"]),
        ("Search", f"{model}, {status['index_pending']:,} waiting to be indexed"),
        *([("Reranker", unavailable)] if index.get("reranker_problem") else []),
        (
            "Inbox",
            f"{sum(inbox.values()):,} waiting for you, of which {inbox['ready_to_file']:,} only to read and file",
        ),
    ]
    print_table((), facts)
    say()
    if agents:
        rows = ((agent["id"], agent["status"], agent["role"], local_time(agent["next_run_at"])) for agent in agents)
        print_table(("AGENT", "STATUS", "ROLE", "NEXT RUN"), rows)
    else:
        say("No agent has checked in yet. `orbit connect` sets one up.")
