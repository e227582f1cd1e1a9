"""Checking the agent and the projects that a new key names."""

from collections.abc import Iterable

from app.access.models import Key
from app.agents.binding import keys_bound_to
from app.agents.service import find_agent
from app.core.arguments.warnings import did_you_mean, warn
from app.core.principal import ORBIT
from app.core.storage.session import Session
from app.events import KeyCreated
from app.projects.aliases import current_slug
from app.projects.models import Project
from app.projects.service import GENERAL, project_slugs


def missing_projects(session: Session, slugs: Iterable[str]) -> list[str]:
    """A sentence for each. A key may come before its project, but more often the name is mistyped."""
    return [
        f"There is no project {slug!r} yet.{did_you_mean(slug, project_slugs(session, ORBIT))}"
        for slug in slugs
        if slug != GENERAL and not session.get(Project, current_slug(session, "project", slug))
    ]


def check_new_key(session: Session, created: KeyCreated) -> None:
    """A key asked for under an old slug is stored under the present one, which is what calls are checked by."""
    key = session.get_one(Key, created.subject_id)
    if key.agent_id:
        key.agent_id = current_slug(session, "agent", key.agent_id)
        if (
            key.role != "runner"
            and find_agent(session, key.agent_id)
            and len(keys_bound_to(session, key.agent_id)) == 1
        ):
            warn(
                f"The shared agent key can no longer act as {key.agent_id}. Give this key to whatever runs that agent."
            )
    if key.projects:
        key.projects = list(dict.fromkeys(current_slug(session, "project", slug) for slug in key.projects))
        for sentence in missing_projects(session, key.projects):
            warn(sentence)
