"""Which language model the owner chose, from ORBIT_MAC_MODEL, ORBIT_MAC_MODEL_URL and ORBIT_MAC_MODEL_KEY."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from mac_agent.links.hosts import as_address
from mac_agent.settings import Settings
from mac_protocol.errors import Invalid, Refused

HOW_TO_SET = (
    "On the Mac, set ORBIT_MAC_MODEL to anthropic:NAME (with ANTHROPIC_API_KEY), openai:NAME (with OPENAI_API_KEY) or "
    "ollama:NAME, and start orbit-mac again. For another OpenAI-compatible server, use openai:NAME with "
    "ORBIT_MAC_MODEL_URL."
)


@dataclass(frozen=True)
class _Provider:
    url: str
    key_variable: str = ""
    recipient: str = ""


_PROVIDERS = {
    "anthropic": _Provider("https://api.anthropic.com", "ANTHROPIC_API_KEY", "Claude"),
    "openai": _Provider("https://api.openai.com/v1", "OPENAI_API_KEY", "OpenAI"),
    "ollama": _Provider("http://127.0.0.1:11434/v1"),
}


@dataclass(frozen=True)
class Model:
    provider: str
    name: str
    url: str
    key: str = field(repr=False)
    on_this_mac: bool
    recipient: str  # as the owner is told where their content went


def chosen_model(settings: Settings) -> Model:
    if not (setting := settings.get("MODEL")):
        raise Invalid(f"No language model is set, so I cannot answer. {HOW_TO_SET}")
    kind, _, name = (part.strip() for part in setting.partition(":"))
    if not (provider := _PROVIDERS.get(kind := kind.lower())) or not name:
        raise Invalid(f'"{setting}" is not a provider and a model. {HOW_TO_SET}')
    url = settings.get("MODEL_URL", provider.url).rstrip("/")
    host, usual = _host(url), url == provider.url
    if kind == "anthropic":
        url = url.removesuffix("/v1")  # Its client adds this itself.
    elif not urlsplit(url).path:
        url += "/v1"
    # A provider's own key goes to that provider only, never to whichever server the address names.
    key = settings.get("MODEL_KEY", settings.env.get(provider.key_variable, "").strip() if usual else "")
    if usual and provider.key_variable and not key:
        raise Invalid(f"The model {setting} needs a key. On the Mac, set {provider.key_variable}.")
    on_this_mac = host == "localhost" or bool((address := as_address(host)) and address.is_loopback)
    if settings.air_gap and not on_this_mac:
        raise Refused(f"This Mac is in air-gap mode, and the model at {host} does not run on it.")
    recipient = "the local model" if on_this_mac else provider.recipient if usual else f"the language model at {host}"
    return Model(kind, name, url, key, on_this_mac, recipient)


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise Invalid("ORBIT_MAC_MODEL_URL must be an http or https address, such as http://127.0.0.1:1234/v1.")
