"""Which language model the owner chose, from ORBIT_MAC_MODEL and the settings that go with it."""

import os
import shutil
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from mac_agent.links.hosts import as_address
from mac_agent.settings import Settings
from mac_protocol.errors import Invalid, Refused

HOW_TO_SET = (
    "On the Mac, set ORBIT_MAC_MODEL to claude-code (your Claude subscription), anthropic:NAME (with "
    "ANTHROPIC_API_KEY), openai:NAME (with OPENAI_API_KEY) or ollama:NAME, and start orbit-mac again. For another "
    "OpenAI-compatible server, use openai:NAME with ORBIT_MAC_MODEL_URL."
)
CLAUDE_CODE = "claude-code"
# Where its installers put it. The PATH of a launchd job has none of these.
CLAUDE_FOLDERS = (".local/bin", ".claude/local", "/opt/homebrew/bin", "/usr/local/bin")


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
    api: str = ""  # "messages", "responses" or "chat"
    program: str = ""  # Claude Code's path


def chosen_model(settings: Settings) -> Model:
    if not (setting := settings.variables.model):
        raise Invalid(f"No language model is set, so I cannot answer. {HOW_TO_SET}")
    kind, _, name = (part.strip() for part in setting.partition(":"))
    if (kind := kind.lower()) == CLAUDE_CODE:
        return _claude_code(name, settings)
    if not (provider := _PROVIDERS.get(kind)) or not name:
        raise Invalid(f'"{setting}" is not a provider and a model. {HOW_TO_SET}')
    url = (settings.variables.model_url or provider.url).rstrip("/")
    host, usual = _host(url), url == provider.url
    if kind == "anthropic":
        url = url.removesuffix("/v1")  # Its client adds this itself.
    elif not urlsplit(url).path:
        url += "/v1"
    # A provider's own key goes to that provider only, never to whichever server the address names.
    key = settings.variables.model_key or (settings.env.get(provider.key_variable, "").strip() if usual else "")
    if usual and provider.key_variable and not key:
        raise Invalid(f"The model {setting} needs a key. On the Mac, set {provider.key_variable}.")
    on_this_mac = host == "localhost" or bool((address := as_address(host)) and address.is_loopback)
    if settings.air_gap and not on_this_mac:
        raise Refused(f"This Mac is in air-gap mode, and the model at {host} does not run on it.")
    recipient = "the local model" if on_this_mac else provider.recipient if usual else f"the language model at {host}"
    return Model(kind, name, url, key, on_this_mac, recipient, _api(kind, host, settings))


def _api(kind: str, host: str, settings: Settings) -> str:
    """OpenAI's reasoning models take tools only in the Responses API, which most compatible servers lack."""
    if kind == "anthropic":
        return "messages"
    api = settings.variables.model_api.lower() or ("responses" if f".{host}".endswith(".api.openai.com") else "chat")
    if api not in ("responses", "chat"):
        raise Invalid(f'ORBIT_MAC_MODEL_API must be responses or chat, not "{api}".')
    return api


def _claude_code(name: str, settings: Settings) -> Model:
    if settings.air_gap:
        raise Refused("This Mac is in air-gap mode, and Claude Code's model does not run on it.")
    if settings.variables.model_url:
        raise Invalid("claude-code talks only to Anthropic. Unset ORBIT_MAC_MODEL_URL, or use anthropic:NAME with it.")
    folders = [*settings.env.get("PATH", "").split(os.pathsep), *(settings.home / each for each in CLAUDE_FOLDERS)]
    named = settings.variables.claude
    program = shutil.which(os.path.expanduser(named or "claude"), path=os.pathsep.join(map(str, filter(None, folders))))
    if not program:
        raise Invalid(
            f"ORBIT_MAC_CLAUDE names {named}, which is not a program."
            if named
            else "Claude Code is not installed, or is in an unusual place. Install it and run `claude auth login`, or "
            "set ORBIT_MAC_CLAUDE to its path."
        )
    return Model(CLAUDE_CODE, name, "", "", False, "Claude", program=os.path.abspath(program))


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise Invalid("ORBIT_MAC_MODEL_URL must be an http or https address, such as http://127.0.0.1:1234/v1.")
