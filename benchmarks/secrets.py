"""What looking for secrets adds to the processor time of `orbit_result`. HTTP and the disk would lower its share."""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from app.core.credentials import finding
from app.core.principal import AgentPrincipal
from app.core.settings import Settings
from app.core.tools.invoke import call_tool
from app.entries.tools import result
from app.main import open_runtime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=600)
    calls, chance = parser.parse_args().calls, random.Random(1)
    prose = "".join(page.read_text() for page in sorted(Path(__file__).parents[1].glob("docs/guides/*.md")))
    with tempfile.TemporaryDirectory() as home, open_runtime(Settings(home=Path(home))) as runtime:
        for chars in (300, 2_000, 20_000):
            taken: dict[bool, list[float]] = {True: [], False: []}
            for number in range(calls):
                at, looking = chance.randrange(len(prose) - chars), number % 2 == 0
                sent = {"agent_id": "scout", "content": f"Report {number}\n{prose[at : at + chars]}"}
                with patch.object(finding, "_scan", finding._scan if looking else lambda _text: ()):
                    start = time.thread_time()
                    call_tool(runtime, result, AgentPrincipal("benchmark", role="agent"), sent)
                    taken[looking].append(1000 * (time.thread_time() - start))
            with_it, without = (statistics.median(taken[looking]) for looking in (True, False))
            print(f"{chars:>6} characters: {without:.2f} ms, looking {with_it:.2f} ms ({with_it / without - 1:+.1%})")


if __name__ == "__main__":
    main()
