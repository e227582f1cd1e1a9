"""Finding the examples in a page of the docs.

Every example is run, unless it matches `NOT_RUN` or the line before it is `<!-- not run: the reason -->`.
"""

import re
import shlex
import sys
import textwrap

NOT_RUN = {
    r"^(make|pip|docker) ": "It installs software, or needs Docker.",
    r"python -m (benchmarks|tests)\.": "It takes minutes, or writes into the repository.",
    r"python -m \w+\.reference": "It writes into the repository. Other tests compare its output with the page.",
    r"^orbit-mac (call|ask|install)": "It needs a person at a Mac, or a language model.",
    r"ORBIT_BLOB_URL=s3://": "It names the reader's own database and bucket.",
}
# Blocks that show a file, an answer or a drawing.
_NOT_PROGRAMS = {"", "text", "json", "toml", "yaml", "markdown", "csv", "mermaid"}
_BLOCK = re.compile(r"(<!-- not run: \S[^\n]*-->\s*)?^ *```(\w*)[^\n]*\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


def commands(page):
    """Each example that can run, as shell text."""
    for mark, language, indented in _BLOCK.findall(page):
        code = textwrap.dedent(indented)
        if language == "console":
            code = "\n".join(re.findall(r"^\$ ((?:.*\\\n)*.*)", code, re.MULTILINE))
        if mark or any(re.search(pattern, code, re.MULTILINE) for pattern in NOT_RUN):
            continue
        if language in ("sh", "bash", "console"):
            yield code
        elif language == "python":
            yield shlex.join([sys.executable, "-c", code])
        elif language not in _NOT_PROGRAMS or re.match(r"(\$|orbit|orbit-mac|curl) ", code):
            yield f"echo {shlex.quote(f'Label this block sh or python, or mark it as not run: {code}')}; false"
