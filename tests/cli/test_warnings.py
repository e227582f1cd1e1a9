import subprocess

from tests.support import needs
from tests.support.servers import environment


def test_a_warning_is_printed_once_on_stderr(home, scout):
    scout.ready()
    for words in (("message", "scuot", "Hello"), ("task", "add", "Call", "--to", "scuot")):
        # In a process of its own, since pytest would keep what is logged from the terminal.
        done = subprocess.run([needs.program("orbit"), *words], env=environment(home), capture_output=True, check=True)
        assert (b"Did you mean" in done.stdout, done.stderr.count(b"Did you mean 'scout'?")) == (False, 1)
