"""Which runners there are, and which agents each can start."""

from sqlalchemy import select, update

from app.agents.models import Agent
from app.agents.schedule import next_after, zone_of
from app.agents.service import change_agent, find_agent, get_agent
from app.core.arguments.slugs import slugify
from app.core.errors import Conflict, Forbidden, Invalid, NotFound
from app.core.principal import ORBIT, AgentPrincipal, Owner
from app.core.storage.session import Session
from app.events import AgentCreated, RunnerChanged, publish
from app.projects.service import ensure_project, visible_slug
from app.runners.limits import ADVICE, unheld_limits
from app.runners.models import TOPIC, Launch, Posting, Runner
from app.runners.schemas import Checked, Greeting, Hello, PostingInput, Who
from app.runs.acting import default_project


def check_greeting(session: Session, by: AgentPrincipal, greeting: Greeting) -> Checked:
    """Refuses what the key does not allow. The notes say why an agent would not start."""
    notes, seen = [], set()
    for wanted in greeting.agents:
        agent = find_agent(session, slugify(wanted.name))
        agent_id = agent.id if agent else slugify(wanted.name)
        if by.agent_id not in (None, agent_id):
            raise Forbidden(f"This runner key is bound to the agent {by.agent_id}, so it cannot start {agent_id}.")
        if agent_id in seen:
            raise Invalid(f"runner.toml names the agent {agent_id} twice, once as {wanted.name}. Remove one.")
        seen.add(agent_id)
        try:
            project = visible_slug(session, by, wanted.project or default_project(by, agent))
        except NotFound as error:
            raise Forbidden(f"{agent_id}: {error.detail}") from None
        if agent and agent.project and not by.sees(agent.project):
            raise Forbidden(f"The agent {agent_id} is not in this key's projects. Give it another name.")
        if agent and (agent.paused or agent.archived):
            notes.append(f"{agent_id} is {'archived' if agent.archived else 'paused'}, so it will not be started.")
        if unheld := unheld_limits(session, wanted, agent, project):
            notes.append(f"{unheld} {ADVICE}")
    return Checked(notes=notes)


def greet(session: Session, by: AgentPrincipal, hello: Hello) -> Checked:
    session.lock("runners")
    checked = check_greeting(session, by, hello)
    # In one order, and before anything else is locked.
    agents = {wanted.name: _agent_for(session, wanted) for wanted in sorted(hello.agents, key=lambda each: each.name)}
    earlier = session.get(Runner, hello.runner_id)
    is_news = not (earlier and earlier.instance == hello.instance and earlier.is_online(session.now))
    described = {"name": hello.name, "instance": hello.instance, "max_parallel": hello.max_parallel}
    session.merge(Runner(id=hello.runner_id, key_id=by.key_id, seen_at=session.now, **described))
    session.flush()
    before = {posting.name: posting for posting in postings_of(session, hello.runner_id)}
    for wanted in hello.agents:
        posting = before.pop(wanted.name, None) or Posting(runner_id=hello.runner_id, name=wanted.name)
        _post(session, by, posting, agents[wanted.name], wanted)
    for posting in before.values():
        _withdraw(session, posting)
    if is_news:
        publish(session, RunnerChanged(ORBIT, f"The runner {hello.name} is online", hello.runner_id))
    session.signal(TOPIC)
    return checked


def _agent_for(session: Session, wanted: PostingInput) -> Agent:
    agent_id = slugify(wanted.name)
    if find_agent(session, agent_id) is None:
        new = session.upsert(Agent).values(id=agent_id, stage="live", created_at=session.now).on_conflict_do_nothing()
        if session.scalar(new.returning(Agent.id)):
            publish(session, AgentCreated(ORBIT, f"A runner can start {agent_id}", agent_id=agent_id))
    return get_agent(session, agent_id, hold=True)


def _post(session: Session, by: AgentPrincipal, posting: Posting, agent: Agent, wanted: PostingInput) -> None:
    project = ensure_project(session, by, wanted.project or default_project(by, agent))
    # The owner's tasks for an agent go to its project, and Orbit expects its runs by its schedule.
    profile: dict[str, str | None] = {"project": project} if agent.project in (None, posting.project) else {}
    if wanted.schedule:
        profile |= {"schedule": wanted.schedule, "timezone": wanted.timezone}
    elif posting.schedule and agent.schedule == posting.schedule and not _scheduled_elsewhere(session, posting):
        profile["schedule"] = None
    replan = (wanted.schedule, wanted.timezone) != (posting.schedule, agent.timezone)
    posting.agent_id, posting.project, posting.kind, posting.model = agent.id, project, wanted.kind, wanted.model
    posting.accept_from, posting.max_usd, posting.schedule = wanted.accept_from, wanted.max_usd, wanted.schedule
    session.add(posting)
    change_agent(session, ORBIT, agent, profile | {"surface": agent.surface or posting.surface})
    if replan:
        plan_next(session, posting, agent)


def plan_next(session: Session, posting: Posting, agent: Agent) -> None:
    """From now, so that the times which passed while a machine slept make one run."""
    posting.next_at = next_after(posting.schedule, zone_of(session, agent), session.now) if posting.schedule else None


def _withdraw(session: Session, posting: Posting) -> None:
    agent = get_agent(session, posting.agent_id, hold=True)
    if posting.schedule and agent.schedule == posting.schedule and not _scheduled_elsewhere(session, posting):
        change_agent(session, ORBIT, agent, {"schedule": None})
    session.delete(posting)
    session.flush()


def _scheduled_elsewhere(session: Session, posting: Posting) -> bool:
    return any(each is not posting and each.schedule for each in postings_for(session, posting.agent_id))


def postings_of(session: Session, runner_id: str) -> list[Posting]:
    return list(session.scalars(select(Posting).filter_by(runner_id=runner_id).order_by(Posting.name)))


def postings_for(session: Session, agent_id: str) -> list[Posting]:
    return list(session.scalars(select(Posting).filter_by(agent_id=agent_id).order_by(Posting.runner_id)))


def calling_runner(session: Session, by: AgentPrincipal, who: Who) -> Runner:
    runner = session.get(Runner, who.runner_id)
    if runner is None or runner.instance is None or runner.key_id != by.key_id:
        raise NotFound("Orbit does not know this runner. It must say hello first.")
    if runner.instance != who.instance:
        raise Conflict(
            "Another runner with the same id has started. If this home folder is a copy, remove its file runner/id."
        )
    return runner


def note_seen(session: Session, by: AgentPrincipal, who: Who) -> None:
    runner = calling_runner(session, by, who)
    if not runner.is_online(session.now):
        publish(session, RunnerChanged(ORBIT, f"The runner {runner.name} is online", runner.id))
    runner.seen_at = session.now


def say_goodbye(session: Session, by: AgentPrincipal, who: Who) -> None:
    runner = calling_runner(session, by, who)
    runner.instance, runner.seen_at = None, session.now
    publish(session, RunnerChanged(ORBIT, f"The runner {runner.name} has shut down", runner.id))
    session.signal(TOPIC)


def forget_runner(session: Session, owner: Owner, runner_id: str) -> Runner:
    session.lock("runners")
    if (runner := session.get(Runner, runner_id)) is None:
        raise NotFound(f"There is no runner with the id {runner_id[:200]!r}. GET /api/v1/runners lists them.")
    if runner.is_online(session.now):
        raise Conflict(f"The runner {runner.name} is online. Stop it first, or revoke its key.")
    for posting in postings_of(session, runner.id):
        _withdraw(session, posting)
    session.execute(update(Launch).filter_by(runner_id=runner.id, ended_at=None).values(ended_at=session.now))
    session.delete(runner)
    publish(session, RunnerChanged(owner, f"Forgot the runner {runner.name}", runner.id))
    session.signal(TOPIC)
    return runner
