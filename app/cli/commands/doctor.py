import typer

from app.cli.checkup import checkup
from app.cli.output import Json, one_line, print_json, say


def command(as_json: Json = False) -> None:
    checks = []
    for name, (verdict, detail) in checkup():
        checks.append({"name": name, "verdict": verdict, "detail": detail})
        if not as_json:
            say(f"{verdict:<9}{name:<12}{one_line(detail)}")
    healthy = all(check["verdict"] != "problem" for check in checks)
    if as_json:
        print_json({"ok": healthy, "checks": checks})
    raise typer.Exit(0 if healthy else 1)
