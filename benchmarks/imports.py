"""Import large and hostile files while an agent keeps writing, and time the agent's slowest write.

python -m benchmarks.imports [--database postgresql] [--only WORD]
"""

import argparse
import io
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import xlsxwriter

from benchmarks.serving import DATABASES, Served, empty_storage, serving
from benchmarks.tables import lead

LONGEST_WAIT_SECONDS = 1.0
ROWS = 100_000


def leads(rows: int, shift: int = 0) -> Iterator[list[Any]]:
    yield [*lead(0)]
    for number in range(rows):
        yield [*(lead(number) | {"value": number + shift}).values()]


def as_csv(rows: Iterable[Sequence[Any]]) -> bytes:
    return "".join(",".join(map(str, row)) + "\n" for row in rows).encode()


def as_xlsx(rows: Iterable[Sequence[Any]], columns_apart: int = 1) -> bytes:
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            for index, value in enumerate(row):
                sheet.write(number, index * columns_apart, value)
    return file.getvalue()


def wide() -> bytes:
    return as_csv([[f"c{n}" for n in range(200)], *(range(row, row + 200) for row in range(10_000))])


# For each case its files. Each replaces the one before.
CASES: dict[str, Callable[[], list[bytes]]] = {
    "CSV, 10,000 rows by 200 columns": lambda: [wide()],
    "CSV, 100,000 rows by 6 columns, then with every row changed": lambda: [as_csv(leads(ROWS, n)) for n in (0, 1)],
    "xlsx, 100,000 rows by 6 columns": lambda: [as_xlsx(leads(ROWS))],
    "xlsx, 2,000 rows in columns A and XFD": lambda: [as_xlsx([["a", "b"], *([n, n] for n in range(2000))], 16_383)],
    "CSV, ten million cells in one row": lambda: [b"a,b\n" + b"xy," * 10_000_000],
}


def upload(home: Path, data: bytes) -> int:
    connection = HTTPConnection(urlsplit((home / "server.url").read_text()).netloc)
    key = "&key=email" if data.startswith(b"email") else ""
    headers = {"Authorization": f"Bearer {(home / 'owner.key').read_text()}"}
    connection.request("POST", f"/api/v1/tables/imported/import?mode=replace{key}", data, headers)
    status = connection.getresponse().status
    connection.close()
    return status


def peak_megabytes(served: Served) -> int:
    """Linux only."""
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{served.pid}/status").read_text())[0]) // 1024


def slowest_write(served: Served, home: Path, data: bytes) -> float:
    waits, started = list[float](), time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        importing = pool.submit(upload, home, data)
        while not (waits and importing.done()):
            began = time.perf_counter()
            served.call("/tools/table_write", agent_id="bench", table_ref="log", rows=[{"n": len(waits)}])
            waits.append(time.perf_counter() - began)
            time.sleep(0.05)
    print(
        f"  {len(data) / 1e6:.1f} MB: {importing.result()} after {time.perf_counter() - started:.1f} s, the slowest of "
        f"{len(waits)} writes {max(waits):.2f} s, the server's peak {peak_megabytes(served)} MiB"
    )
    return max(waits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, default="sqlite")
    parser.add_argument("--only", default="", help="the cases whose name has this in it")
    options, waits = parser.parse_args(), list[float]()
    for name in (name for name in CASES if options.only in name):
        files = CASES[name]()
        with empty_storage(options.database) as storage, serving(storage) as served:
            served.wait_until_embedded()
            print(f"{name} (before it, the server's peak is {peak_megabytes(served)} MiB)")
            waits += [slowest_write(served, storage.home, data) for data in files]
    if max(waits) > LONGEST_WAIT_SECONDS:
        sys.exit(f"Missed the target: no write waits for more than {LONGEST_WAIT_SECONDS:g} s.")


if __name__ == "__main__":
    main()
