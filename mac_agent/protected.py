"""The secrets that no tool reads, lists, opens, shows or changes. Names are compared in lower case.

Whatever has a name that starts with a dot is refused besides, so such names need no entry.
"""

import re
from collections.abc import Sequence

# A file or folder of exactly this name, with all that is in it.
_NAMES = frozenset(
    {
        *("keychains", "credentials", "secrets", "passwords", "private_keys", "private-keys-v1.d"),
        *("_netrc", "netrc", "npmrc", "pypirc", "pgpass", "pgpass.conf", "my.cnf", "htpasswd", "gitconfig", "envrc"),
        *("zshrc", "zshenv", "zprofile", "bashrc", "bash_profile", "config.fish", "fish_variables"),
        *("auth.json", "logins.json", "login data", "key3.db", "key4.db", "cookies.txt", "cookies.json"),
        *("cookies.sqlite", "rclone.conf", "wp-config.php", "local.settings.json", "wallet.dat", "env.local"),
        # As AWS names the key to a whole account, and Firefox its exported passwords.
        *("rootkey.csv", "logins.csv"),
        # Orbit's own keys, and the files in which MCP clients keep theirs.
        *(
            "owner.key",
            "agent.key",
            "runner.key",
            "mcp.json",
            "mcp_config.json",
            "mcp-config.json",
            "mcp_settings.json",
        ),
        *("cline_mcp_settings.json", "claude_desktop_config.json", "opencode.json"),
    }
)
# These are folders, and a bare repository keeps its remotes' tokens as `.git` does.
_FOLDER_ENDINGS = (".opvault", ".agilekeychain", ".git")
_ENDINGS = (
    *(".env", ".pem", ".p12", ".pfx", ".p8", ".ppk", ".jks", ".keystore", ".crt", ".cer", ".der", ".gpg", ".ovpn"),
    *(".keychain", ".keychain-db", ".kdbx", ".kdb", ".1pux", ".1pif", ".keytab", ".pkcs12", ".publishsettings"),
    *(".tfstate", ".tfvars", ".tfvars.json", ".kubeconfig", ".secret", ".secrets", ".token", ".credentials"),
)
# What a person or a program adds to the name of a copy: "id_rsa.bak", "token copy 2.json", "auth (1).json".
_COPY = re.compile(r"(?:\.(?:bak|backup|old|orig|save|tmp|\d+)|~)+$|(?: copy(?: \d+)?| ?\(\d+\)| \d+)(?=\.[^.]*$|$)")
_SSH_KEY = re.compile(r"(?:^|[_.-])(?:id_(?:rsa|dsa|ecdsa|ed25519)(?![a-z])|(?:rsa|ecdsa|ed25519)$)")
_HISTORY = re.compile(
    r"(?:(?:ba|z|fi|k|tc)?sh|python|node_repl|repl|irb|pry|psql|mysql|sqlite|rediscli|consolehost)[_.-]history(?:\.\w+)?"
)

# These match a name's words, joined by spaces. How much of the name they must be depends on the kind of file, so that
# "prod-secrets.yaml" and "Bank passwords.docx" are refused, and "Secret Santa.txt" and "design-tokens.json" are not.
_ANYWHERE_IN_SETTINGS = (
    r"credentials?|creds|secrets?|passwords?|passwd|kubeconfig|service ?account(?: ?key)?|adminsdk"
    r"|(?:api|access|private|secret) ?keys?|(?:api|access|o?auth|refresh|bearer) ?tokens?|(?:recovery|backup) ?codes"
)
_SETTINGS = frozenset("json yaml yml toml ini cfg conf config properties plist xml pickle enc db sqlite".split())
_PLAIN = frozenset(("", "txt", "csv", "tsv", "sh"))
_IN_SETTINGS = re.compile(rf"\b(?:{_ANYWHERE_IN_SETTINGS})\b")
_IN_PLAIN = re.compile(rf"(?:\b(?:{_ANYWHERE_IN_SETTINGS}|token)|^tokens|^keys?)(?: (?:\d+|prod|dev|local|old))*$")
_IN_ANY = re.compile(r"^(?:credentials|secrets)$|\b(?:passwords|api ?keys|(?:recovery|backup) ?codes)$")
# In a plain text these are ordinary English, while "Bank credentials.txt" is what it seems.
_EVERYDAY = re.compile(
    r"(?:^| )(?:(?:teaching|teacher|academic|educational|professional|medical|nursing|press|media|speaker) credentials"
    r"|(?:trade|family|beauty|cooking|baking|kitchen|gardening|state) secrets)(?: \d+)*$"
)
# What password managers and authenticator apps call an export: "bitwarden_export_20310131.json", "nordpass_2031.csv".
_EXPORT = re.compile(
    r"\b(?:bitwarden|vaultwarden|1 password|lastpass|dashlane|keepass(?:xc)?|enpass|nordpass|roboform|proton ?pass"
    r"|keeper(?= ?export)|aegis(?= (?:export|backup)))(?: ?(?:encrypted|org|vault|export|backup|plain)| \d+|$)"
)
_EXPORT_ENDINGS = frozenset(("csv", "tsv", "json", "xml", "zip", "pgp"))
_GOOGLE_CLIENT = "client_secret"

# A key under an ordinary name, as in the file that Google Cloud downloads for a service account.
KEY_IN_TEXT = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?s:.{0,200}?)[A-Za-z0-9+/]{40}"
    r"|\borbit_(?=[\w-]{0,42}[A-Z])[\w-]{43}(?![\w-])"
    r"|\bAWSSecretKey=[A-Za-z0-9+/]{40}",
    re.ASCII,
)
# An export that was renamed: a table with a column of passwords beside others, or the start of Bitwarden's JSON.
EXPORT_IN_TEXT = re.compile(
    r'[^\r\n]{0,500}[,;\t]"?(?:(?:login[_ ])?password|secret access key)"?(?:[,;\t][^\r\n]{0,500})?\r?\n\S'
    r'|\{\s*"encrypted":\s*(?:true|false),\s*"(?:folders|collections|items|encKeyValidation|passwordProtected)',
    re.IGNORECASE,
)

# Below the home folder. A link or variable may put the hidden ones in a visible place.
SECRET_FOLDERS = (
    *(".config", ".local/share/fish", "library/cookies", "library/safari", "library/containers/com.apple.safari"),
    *(f"library/application support/{name}" for name in ("google/chrome", "chromium", "firefox", "bravesoftware")),
    *(
        f"library/application support/{name}"
        for name in ("microsoft edge", "arc", "vivaldi", "com.operasoftware.opera")
    ),
)
SECRET_PLACE_VARIABLES = (
    *("XDG_CONFIG_HOME", "ZDOTDIR", "HISTFILE", "GNUPGHOME", "KUBECONFIG", "DOCKER_CONFIG", "NETRC", "PGPASSFILE"),
    *("GOOGLE_APPLICATION_CREDENTIALS", "AWS_SHARED_CREDENTIALS_FILE", "CLAUDE_CONFIG_DIR", "CODEX_HOME"),
)
# Any folder of ~/Library whose name holds one of these.
PASSWORD_MANAGERS = ("1password", "agilebits", "bitwarden", "keepass", "lastpass", "dashlane", "enpass", "nordpass")

# A folder that holds both is the home of an Orbit server.
ORBIT_HOME_FILES = ("owner.key", "orbit.db")

CLOUD_FOLDERS = ("Library/Mobile Documents", "Library/CloudStorage")
# Google Drive keeps shared folders here, and shows them through links.
DRIVE_SHORTCUTS = ".shortcut-targets-by-id"
# Other spellings of ordinary paths, and views of a process's memory and environment.
SYSTEM_FOLDERS = ("/system/volumes", "/.vol", "/.nofollow", "/.resolve", "/dev", "/proc", "/sys")
SYSTEM_SECRETS = ("/etc/ssh", "/etc/shadow", "/etc/master.passwd", "/etc/sudoers", "/var/db", "/var/root")


def original_name(name: str) -> str:
    return _COPY.sub("", name)


def has_secret_part(parts: Sequence[str]) -> bool:
    return any(part in _NAMES or part.endswith(_FOLDER_ENDINGS) for part in map(original_name, parts))


def is_secret_file(name: str) -> bool:
    name = original_name(name)
    if name in _NAMES or name.endswith(_ENDINGS) or name.startswith(_GOOGLE_CLIENT):
        return True
    if _SSH_KEY.search(name) or _HISTORY.fullmatch(name):
        return True
    stem, ending = name.rsplit(".", 1) if "." in name else (name, "")
    words = " ".join(re.findall(r"[^\W\d_]+|\d+", stem))
    if ending == "txt" and _EVERYDAY.search(words):
        return False
    return bool(
        _IN_ANY.search(words)
        or (ending in _EXPORT_ENDINGS and _EXPORT.search(words))
        or (ending in _PLAIN | _SETTINGS and _IN_PLAIN.search(words))
        or (ending in _SETTINGS and _IN_SETTINGS.search(words))
    )
