from app.access.models import Key
from app.core.storage.session import Session
from app.events import KeyCreated, listens
from app.projects.aliases import current_slug


@listens(KeyCreated)
def use_current_slugs(session: Session, created: KeyCreated) -> None:
    """A key asked for under an old slug is stored under the present one, which is what calls are checked by."""
    key = session.get_one(Key, created.subject_id)
    if key.agent_id:
        key.agent_id = current_slug(session, "agent", key.agent_id)
    if key.projects:
        key.projects = list(dict.fromkeys(current_slug(session, "project", slug) for slug in key.projects))
