"""Which grants are alive, and ending those that nobody renews."""

from datetime import timedelta

from sqlalchemy import Select, delete, select

from app.access.models import Key
from app.access.service import revoke_key
from app.core.background.sweeps import sweep
from app.core.principal import ORBIT
from app.core.runtime import Runtime
from app.oauth.models import OAuthGrant, OAuthRequest

IDLE_LIFETIME = timedelta(days=90)


def live_grants() -> Select[OAuthGrant]:
    return select(OAuthGrant).join(Key).where(Key.revoked_at.is_(None))


@sweep(seconds=3600)
def expire_oauth(runtime: Runtime) -> None:
    """An abandoned grant would otherwise stay among the keys, and keep its agent's id reserved."""
    with runtime.database.write() as session:
        session.lock("keys")
        session.execute(delete(OAuthRequest).where(OAuthRequest.expires_at < session.now))
        for grant in session.scalars(live_grants().where(OAuthGrant.refreshed_at < session.now - IDLE_LIFETIME)).all():
            revoke_key(session, ORBIT, grant.key_id)
