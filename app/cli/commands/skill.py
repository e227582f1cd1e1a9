from app.access.snippets import skill
from app.cli.output import say


def command() -> None:
    say(skill().rstrip())
