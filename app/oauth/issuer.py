"""Orbit as an authorization server: whether it can be one, and what it tells clients about itself."""

from typing import Any
from urllib.parse import urlsplit

from app.core.errors import NotFound
from app.core.settings import LOOPBACK_NAMES, Settings

_CLIENT_METHODS = ["client_secret_post", "client_secret_basic", "none"]


def protects_tokens(url: str) -> bool:
    address = urlsplit(url)
    return address.scheme == "https" or address.hostname in LOOPBACK_NAMES


def issuer(settings: Settings) -> str:
    if not protects_tokens(settings.base_url):
        raise NotFound(
            f"OAuth is off, because {settings.base_url} is not HTTPS. Set ORBIT_PUBLIC_URL to an https:// address, "
            "or give the client a key."
        )
    return settings.base_url


def server_metadata(settings: Settings) -> dict[str, Any]:
    base = issuer(settings)
    return {
        "issuer": base,
        "authorization_endpoint": f"{base}/oauth/authorize",
        "token_endpoint": f"{base}/oauth/token",
        "registration_endpoint": f"{base}/oauth/register",
        "revocation_endpoint": f"{base}/oauth/revoke",
        "response_types_supported": ["code"],
        "grant_types_supported": ["authorization_code", "refresh_token"],
        "code_challenge_methods_supported": ["S256"],
        "authorization_response_iss_parameter_supported": True,
        "client_id_metadata_document_supported": settings.oauth_client_documents,
        "token_endpoint_auth_methods_supported": _CLIENT_METHODS,
        "revocation_endpoint_auth_methods_supported": _CLIENT_METHODS,
    }


def resource_metadata(settings: Settings, path: str) -> dict[str, Any]:
    base = issuer(settings)
    return {
        "resource": base + path,
        "resource_name": "Orbit",
        "authorization_servers": [base],
        "bearer_methods_supported": ["header"],
    }


def is_this_orbit(settings: Settings, resource: str) -> bool:
    return resource.rstrip("/").removesuffix("/mcp").lower() == settings.base_url.lower()
