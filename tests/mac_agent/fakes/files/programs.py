"""mdfind and mdls. mdfind evaluates the query, and fails on any syntax or attribute it does not know."""

import json
import re
import sys
import unicodedata
from datetime import UTC, datetime
from pathlib import Path

TYPES = {
    ".pdf": ["com.adobe.pdf"],
    ".png": ["public.image"],
    ".txt": ["public.plain-text"],
    ".py": ["public.plain-text", "public.source-code"],
    ".csv": ["public.delimited-values-text"],
    ".docx": ["org.openxmlformats.wordprocessingml.document"],
    ".app": ["com.apple.application"],
}
TOKEN = re.compile(
    r'\s*(?:(\(|\)|&&|\|\|)|(kMDItem\w+) (==|!=|>=|<=|<) (?:"((?:[^"\\]|\\.)*)"(cdw)?|\$time\.iso\((.+?)\)))'
)


def fold(text):
    return "".join(c for c in unicodedata.normalize("NFD", text.casefold()) if not unicodedata.combining(c))


def attributes(path, used):
    return {
        "kMDItemFSName": [path.name],
        "kMDItemDisplayName": [path.stem],
        "kMDItemTextContent": [path.read_text(errors="ignore")] if path.is_file() else [],
        "kMDItemContentTypeTree": TYPES.get(path.suffix, ["public.folder"] * path.is_dir()),
        "kMDItemFSContentChangeDate": path.stat().st_mtime,
        "kMDItemLastUsedDate": used.get(str(path)),
    }


def holds(value, operator, pattern, by_word, date):
    if date:
        limit = datetime.fromisoformat(date).timestamp()
        return value is not None and {">=": value >= limit, "<=": value <= limit, "<": value < limit}[operator]
    parts = re.findall(r"\\.|.", fold(pattern) if by_word else pattern)
    regex = "".join(".*" if part == "*" else re.escape(part[-1]) for part in parts)
    found = any(re.search(rf"(?<![^\W_]){regex}", fold(v)) if by_word else re.fullmatch(regex, v) for v in value)
    return found == (operator == "==")


def matches(query, item):
    def truth(token):
        if token[1]:
            return f" {token[1].replace('&&', 'and').replace('||', 'or')} "
        return str(bool(holds(item[token[2]], *token.groups()[2:])))

    assert not TOKEN.sub("", query), "Failed to create query"
    return eval(TOKEN.sub(truth, query))


def mdfind(used, separator, *arguments):
    *scopes, query = arguments
    assert separator == "-0" and set(scopes[::2]) == {"-onlyin"}
    found = (path for scope in scopes[1::2] for path in Path(scope).rglob("*") if path.exists())
    return "".join(f"{path}\0" for path in found if matches(query, attributes(path, used)))


def mdls(used, *arguments):
    assert arguments[:3] == ("-raw", "-name", "kMDItemLastUsedDate")
    return "\0".join(f"{datetime.fromtimestamp(used[path], UTC):%Y-%m-%d %H:%M:%S %z}" for path in arguments[3:])


if __name__ == "__main__":
    record = Path(sys.argv[1], "last_used.json")
    program = {"mdfind": mdfind, "mdls": mdls}[sys.argv[2]]
    sys.stdout.write(program(json.loads(record.read_text()) if record.exists() else {}, *sys.argv[3:]))
