import tracemalloc

import pytest

from orbit_wrapper import capture
from orbit_wrapper.capture import FIRST_LINES, LAST_LINES, MAX_LINE_CHARS, MAX_RESULT_BYTES, Recording, Stderr, Stdout


@pytest.fixture
def recording(tmp_path):
    return Recording(tmp_path / "output", "job")


@pytest.fixture
def events_of(recording):
    def events_of(output, chunk_size=65536):
        events = []
        stderr = Stderr(recording, events.append)
        for start in range(0, len(output), chunk_size):
            stderr.feed(output[start : start + chunk_size])
        stderr.finish()
        assert recording.path.read_bytes() == output
        return events

    return events_of


def fed(recording, output):
    stdout = Stdout(recording)
    for chunk in (*filter(None, (output[:4], output[4:])), b""):
        stdout.feed(chunk)
    return stdout


@pytest.mark.parametrize("chunk_size", [1, 3, 65536])
def test_lines_become_events_as_a_terminal_would_show_them(events_of, chunk_size):
    output = "grüß\r\n\n  \n10%\r100%\n\x1b[31mred\x1b[0m\nno newline".encode()
    assert events_of(output, chunk_size) == ["grüß", "100%", "red", "no newline"]


@pytest.mark.parametrize("chunk_size", [7, 65536])
@pytest.mark.parametrize("count", [FIRST_LINES, FIRST_LINES + LAST_LINES, 5000])
def test_the_first_and_last_lines_are_kept_and_the_rest_counted(events_of, count, chunk_size):
    lines = [str(number) for number in range(count)]
    if left_out := max(0, count - FIRST_LINES - LAST_LINES):
        note = f"[Output cut: {left_out:,} lines of stderr were left out here.]"
        size = sum(len(line) + 1 for line in lines)
        whole = f"[These events do not show all of stderr. All {size:,} bytes are in the file job.txt.]"
        expected = [*lines[:FIRST_LINES], note, *lines[-LAST_LINES:], whole]
    assert events_of("\n".join([*lines, ""]).encode(), chunk_size) == (expected if left_out else lines)


def test_a_long_line_is_cut_and_binary_is_named(events_of):
    long, binary, whole = events_of(b"start" + b"x" * 1_000_000 + b"\n\x00\x01\n")
    assert (long[:5], long[-5:], len(long)) == ("start", "[cut]", MAX_LINE_CHARS)
    assert "Binary" in binary and "job.bin" in whole


@pytest.mark.parametrize("output", [b"x" * 2001, b"caf\xe9\n", b"line\n" * 200 + b"y" * 40_000], ids=len)
def test_stderr_that_events_cannot_hold_is_kept_as_a_file(events_of, output):
    assert "in the file job." in events_of(output)[-1]


@pytest.mark.parametrize(("output", "result"), [(b" \n", None), ("café\n".encode(), "café\n")])
def test_short_text_needs_no_file(recording, output, result):
    stdout = fed(recording, output)
    assert (stdout.result(), stdout.needs_file) == (result, False)


@pytest.mark.parametrize(
    ("output", "start", "ref"),
    [
        (b"caf\xe9", "caf\ufffd\n\n[", "job.bin"),
        (b"Report\n\x1f\x8b\x00", "Report\n\n[", "job.bin"),
        (b"x" * (MAX_RESULT_BYTES + 5), "xxx", "job.txt"),
    ],
    ids=["latin-1", "binary", "long"],
)
def test_a_result_that_cannot_hold_the_output_names_the_file_that_does(recording, output, start, ref):
    stdout = fed(recording, output)
    assert stdout.result().startswith(start) and stdout.result().endswith(
        f"{len(output):,} bytes are in the file {ref}.]"
    )
    assert stdout.needs_file and recording.path.read_bytes() == output


def test_a_recording_that_ends_early_says_so(recording, monkeypatch):
    monkeypatch.setattr(capture, "MAX_FILE_BYTES", 6)
    assert "only the first 6 (that is the limit" in fed(recording, b"\0" * 10).result()
    assert recording.path.stat().st_size == 6
    assert "only the first 0 (" in fed(Recording(recording.path / "unwritable", "job"), b"\0").result()


@pytest.mark.parametrize("pattern", [b"x", b"line\n", b"\r", b"\0"])
def test_memory_stays_bounded(tmp_path, pattern):
    stdout, stderr = (
        Stdout(Recording(tmp_path / "out", "out")),
        Stderr(Recording(tmp_path / "err", "err"), lambda _line: None),
    )
    chunk = pattern * (65536 // len(pattern))
    tracemalloc.start()
    for _ in range(500):
        stdout.feed(chunk)
        stderr.feed(chunk)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3 * MAX_RESULT_BYTES
