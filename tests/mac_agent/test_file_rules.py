import os

import pytest

SECRETS = [
    *(".ssh/id_ed25519", ".gnupg/pubring.kbx", ".aws/credentials", ".kube/config", ".netrc", ".npmrc", "a/.env"),
    *("a/.env.local", "a/prod.env", "a/cert.PEM", "a/server.key", "a/vault.kdbx", "Library/Mail/a.txt"),
    *("Library/Keychains/login.keychain-db", "Library/Application Support/Claude/claude_desktop_config.json"),
    *(".orbit/owner.key", ".orbit/blobs/a", ".orbit-mac/notes.txt", ".claude.json", ".cursor/mcp.json", "a/.mcp.json"),
    *(".codex/config.toml", ".zshrc", ".local/share/fish/fish_history", ".node_repl_history", "a/.git/config"),
    *("a/credentials.json", "a/Credentials (1).JSON", "a/credentials.json.bak", "a/secrets/db", "a/prod-secrets.yaml"),
    *("a/client_secret_12.apps.googleusercontent.com.json", "a/serviceAccountKey.json", "a/token.json", "a/auth.json"),
    *("a/github_token.txt", "a/ada_accessKeys.csv", "a/Chrome Passwords.csv", "a/id_rsa_work", "a/server.key.old"),
    *("a/terraform.tfstate.backup", "a/prod.tfvars", "a/kubeconfig", "a/site.git/config", "a/fish_history"),
    *("a/github-recovery-codes.txt", "a/Bank passwords.docx", "Backup/Users/ada/Library/Mail/a.txt"),
]


@pytest.mark.parametrize("path", SECRETS)
def test_a_secret_is_neither_read_nor_written(mac, path):
    mac.file(path, "hunter2")
    assert mac.call("read_file", path=f"~/{path}").status == "refused"
    assert mac.call("write_file", path=f"~/{path}", content="x", overwrite=True).status == "refused"


@pytest.mark.parametrize(
    "spelling",
    [
        *("~/Documents/../.ssh/key", "~/.SSH/key", "~//.ssh/./key", "~/Documents/link", "~/Documents/folder/key"),
        *("~/.s\u200dsh/key", "~/.ſsh/key", "/System/Volumes/Data{home}/.ssh/key", "/.vol/1/2", "/dev/fd/0"),
        *("/proc/self/environ", "/.nofollow{home}/Documents/a.txt", "~/library/Mail/a.txt"),
    ],
)
def test_no_spelling_reaches_a_secret(mac, spelling):
    secret = mac.file(".ssh/key", "hunter2")
    mac.file("Documents/a.txt")
    (mac.home / "Documents/link").symlink_to(secret)
    (mac.home / "Documents/folder").symlink_to(secret.parent)
    assert mac.call("read_file", path=spelling.format(home=mac.home)).status == "refused"


def test_a_refusal_does_not_tell_whether_the_secret_exists(mac):
    before = mac.call("read_file", path="~/.ssh/key").text
    mac.file(".ssh/key")
    assert mac.call("read_file", path="~/.ssh/key").text == before


def test_orbits_home_is_protected_wherever_it_is(mac):
    for name in ("named/blobs/a.txt", "found/owner.key", "found/orbit.db", "found/blobs/a.txt"):
        mac.file(name)
    os.link(mac.file("named/owner.key"), mac.home / "second name.txt")
    mac.configure(env={"ORBIT_HOME": "~/named"})
    for path in ("~/named/blobs/a.txt", "~/found/blobs/a.txt", "~/found/orbit.db", "~/second name.txt"):
        assert mac.call("read_file", path=path).status == "refused"


@pytest.mark.parametrize(
    "path", ["Library/Mobile Documents/com~apple~CloudDocs/a.txt", "Library/CloudStorage/Box/a.txt", "environment.txt"]
)
def test_ordinary_files_are_open(mac, path):
    (mac.home / "link.txt").symlink_to(mac.file(path))
    assert mac.ok("read_file", path="~/link.txt").data["path"] == f"~/{path}"


@pytest.mark.parametrize(
    "path",
    [
        *("Secret Santa.txt", "design-tokens.json", "tokenizer.json", "password-policy.md", "history.txt", "token.py"),
        *("Trade secrets/plan.txt", "…and more.txt", "order_history.csv", "config.json", "keyboard.txt"),
    ],
)
def test_a_name_that_only_resembles_a_secrets_is_open(mac, path):
    mac.file(f"a/{path}")
    mac.ok("read_file", path=f"~/a/{path}")
    assert len(mac.ok("list_folder", path="~/a").data["files"]) == 1


def test_a_shared_folder_of_google_drive_is_open(mac):
    file = mac.file("Library/CloudStorage/GoogleDrive/.shortcut-targets-by-id/1/Team/a.txt")
    (mac.home / "Team").symlink_to(file.parent)
    mac.ok("read_file", path="~/Team/a.txt")


def test_a_home_folder_inside_a_hidden_one_is_open(mac):
    mac.file(".homes/ada/a.txt")
    mac.configure(home=mac.home / ".homes/ada")
    mac.ok("read_file", path="~/a.txt")


@pytest.mark.parametrize("path", [".zshrc", "a/.git", "a/.git/config", "a/credentials.json", "a/secrets"])
def test_a_secret_cannot_be_moved_into_view_or_opened(mac, path):
    for name in (".zshrc", "a/.git/config", "a/credentials.json", "a/secrets/db"):
        mac.file(name)
    assert mac.call("move_file", path=f"~/{path}", destination="~/plain.txt").status == "refused"
    assert {mac.call(name, path=f"~/{path}").status for name in ("open_file", "list_folder")} == {"refused"}


def test_a_hidden_file_is_protected_under_its_other_names(mac):
    (mac.home / ".profile").symlink_to(mac.file("dotfiles/shell"))
    os.link(mac.file(".zshrc"), mac.home / "dotfiles/hard")
    os.link(mac.file("dotfiles/credentials.json"), mac.home / "dotfiles/twin")
    os.link(mac.file("dotfiles/readme"), mac.home / "readme")
    mac.configure(env={"HISTFILE": str(mac.file("dotfiles/typed")), "ZDOTDIR": str(mac.home)})
    for name in ("shell", "hard", "twin", "typed"):
        assert mac.call("read_file", path=f"~/dotfiles/{name}").status == "refused"
    assert [each["name"] for each in mac.ok("list_folder", path="~/dotfiles").data["files"]] == ["readme"]
    assert mac.call("move_file", path="~/dotfiles", destination="~/moved").status == "refused"


def test_a_key_under_an_ordinary_name_is_not_read(mac):
    begin = "-----BEGIN PRIVATE KEY-----"
    for text in (f'{{"private_key": "{begin}\\n{"Ab1/" * 16}"}}', f"key: orbit_{'aB-' * 14}c"):
        mac.file("shop-4f2a.json", text)
        assert mac.call("read_file", path="~/shop-4f2a.json").status == "refused"
    mac.file("guide.md", f"A key starts with {begin}, and orbit_mac_call needs none.")
    mac.ok("read_file", path="~/guide.md")


def test_a_state_folder_that_was_open_to_others_is_closed(mac):
    (state := mac.home / ".orbit-mac").mkdir()
    state.chmod(0o755)
    mac.card("write_file", path="~/a.txt", content="salary")
    assert state.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("content", [b"PK\x03\x04", bytes(256 * 1024 + 1)], ids=["zip", "large"])
def test_a_keynote_document_is_no_key(mac, content):
    assert not mac.context.files.is_protected(mac.file("Talk.key", content))


@pytest.mark.parametrize("path", ["", "a.txt", "~root/a", "~/a\0b", "/" + "a" * 300, "/a" * 600])
def test_what_is_no_path_is_invalid(mac, path):
    assert mac.call("read_file", path=path).code == "invalid"


def test_exported_passwords_are_hidden_and_everyday_words_are_not(mac):
    hidden = [
        *("rootkey.csv", "rootkey (1).csv", "logins.csv", "bitwarden_export_20310131101500.json", "lastpass.csv"),
        *("bitwarden_encrypted_export_2031.json", "1PasswordExport-AB12-20310131.csv", "nordpass_2031-01-31.csv"),
        *("Proton Pass_export_2031-01-31.zip", "Bank credentials.txt", "teaching credentials.json"),
    ]
    shown = ["Teaching credentials.txt", "Trade secrets.txt", "daily logins.csv", "bitwarden pricing.csv", "keeper.csv"]
    for name in (*hidden, *shown):
        mac.file(f"a/{name}")
    assert sorted(each["name"] for each in mac.ok("list_folder", path="~/a").data["files"]) == sorted(shown)
    assert {mac.call("read_file", path=f"~/a/{name}").status for name in hidden} == {"refused"}
    mac.ok("read_file", path="~/a/Teaching credentials.txt")


def test_an_export_under_an_ordinary_name_is_not_read(mac):
    exports = [
        '\ufeff"url","username","password","httpRealm"\r\n"https://example.com","ada","hunter2",\r\n',
        "folder,favorite,type,name,login_uri,login_username,login_password,login_totp\n,,login,a,b,c,hunter2,\n",
        f"Access key ID,Secret access key\nAKIA,{'a' * 40}\n",
        f"AWSAccessKeyId=AKIA\nAWSSecretKey={'a' * 40}\n",
        '{\n  "encrypted": false,\n  "folders": [],\n  "items": []\n}',
    ]
    ordinary = ["user,password changed\nada,2031-01-31\n", "To do: bank, password, milk\nThen the rest.\n"]
    for text in (*exports, *ordinary):
        mac.file("sheet.csv", text)
        assert (mac.call("read_file", path="~/sheet.csv").status == "refused") == (text in exports), text
