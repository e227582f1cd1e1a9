from app.cli.output import say
from app.core.settings import Settings
from app.serve import work


def command() -> None:
    work(Settings.load(run_jobs=True), lambda: say("The Orbit worker is running."))
