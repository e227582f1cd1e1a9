from app.access.routing import CurrentKey, CurrentOwner, CurrentRuntime, OwnerRoute, RunnerRoute, api_router
from app.core.errors import NotFound
from app.core.storage.paging import Page
from app.runners import ending, registry, starting, stopping, views
from app.runners.schemas import (
    Checked,
    FinishedThreads,
    Greeting,
    Hello,
    News,
    Offering,
    Report,
    RunnerView,
    RunWork,
    Started,
    Threads,
    Waiting,
    Who,
)
from app.runners.waiting import wait_for_news
from app.runs.schemas import RunView
from app.tasks.store import get_task

router = api_router(OwnerRoute, "runners")


@router.get("/runners")
def list_runners(runtime: CurrentRuntime) -> Page[RunnerView]:
    """Each runner with its agents, and what is queued for them."""
    return runtime.read(views.list_runners)


@router.delete("/runners/{runner_id}")
def forget_runner(runtime: CurrentRuntime, owner: CurrentOwner, runner_id: str) -> RunnerView:
    """For one that is offline for good."""
    with runtime.database.write() as session:
        return views.runner_view(session, registry.forget_runner(session, owner, runner_id), [])


@router.post("/runs/{run_key}/stop")
def stop_run(runtime: CurrentRuntime, owner: CurrentOwner, run_key: str) -> RunView:
    """Ends the process of a run that a runner started. The run and its task are then failed."""
    return runtime.write(stopping.stop_run, owner, run_key)


@router.get("/tasks/{task_id}/work")
def read_work(runtime: CurrentRuntime, owner: CurrentOwner, task_id: str) -> RunWork:
    """The session, and the branch with its diff, that a runner's last run on this task left."""
    with runtime.database.read() as session:
        if work := views.work_of_task(session, get_task(session, owner, task_id).id):
            return work
    raise NotFound("No runner has left a session or a branch for this task.")


runner_router = api_router(RunnerRoute, "runner")


@runner_router.post("/runner/check")
def check_runner(runtime: CurrentRuntime, by: CurrentKey, greeting: Greeting) -> Checked:
    """Whether a hello would be accepted. It changes nothing."""
    return runtime.read(registry.check_greeting, by, greeting)


@runner_router.post("/runner/hello")
def greet_runner(runtime: CurrentRuntime, by: CurrentKey, hello: Hello) -> Checked:
    return runtime.write(registry.greet, by, hello)


@runner_router.post("/runner/wait")
async def wait_as_runner(runtime: CurrentRuntime, by: CurrentKey, waiting: Waiting) -> News:
    """With `wait`, it answers when there is news, or after 25 seconds."""
    return await wait_for_news(runtime, by, waiting)


@runner_router.post("/runner/start")
def start_run(runtime: CurrentRuntime, by: CurrentKey, offering: Offering) -> Started:
    return runtime.write(starting.start_next, by, offering)


@runner_router.post("/runner/runs/{run_key}/end", status_code=204)
def end_run(runtime: CurrentRuntime, by: CurrentKey, run_key: str, report: Report) -> None:
    runtime.write(ending.end_run, by, run_key, report, ending.draft_of(report))


@runner_router.post("/runner/finished")
def find_finished_threads(runtime: CurrentRuntime, by: CurrentKey, asked: Threads) -> FinishedThreads:
    """The threads whose session and worktree no run is expected to need again."""
    return FinishedThreads(threads=runtime.read(views.finished_threads, by, asked.threads))


@runner_router.post("/runner/bye", status_code=204)
def say_goodbye(runtime: CurrentRuntime, by: CurrentKey, who: Who) -> None:
    runtime.write(registry.say_goodbye, by, who)
