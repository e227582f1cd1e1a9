import json
import sys
from functools import partial
from unicodedata import normalize

import pytest

from mac_agent.areas.mail import emlx
from mac_protocol.errors import Unreadable
from tests.mac_agent.fakes.mail import emlx as file_of
from tests.support import needs


@pytest.fixture
def read(tmp_path):
    def write_and_read(mime, **more):
        path = tmp_path / "Messages/7.partial.emlx"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(file_of(mime.encode()))
        return emlx.read(path, **more)

    return write_and_read


def multipart(kind, *parts):
    return f"Content-Type: multipart/{kind}; boundary={kind}\n\n" + "".join(f"--{kind}\n{each}\n" for each in parts)


def test_the_real_files_decode_to_their_expected_values():
    expected = json.loads(needs.data("mac", "emlx", "expected.json").read_text())
    assert len(expected) == 5
    for name, values in expected.items():
        file = emlx.read(needs.data("mac", "emlx", "Messages", name))
        assert (file.header("Subject"), file.header("From")) == (values["subject"], values["sender"])
        assert file.attachments == [normalize("NFC", each) for each in values["detached_attachments"]]
        starts = values["body_starts"].strip() if values["body_type"] == "text/plain" else "You're welcome"
        assert file.text().startswith(starts) and "plist" not in file.text()


@pytest.mark.parametrize(("plain", "text"), [("plain", "plain"), (" ", "rich")])
def test_one_of_the_alternatives_is_read(read, plain, text):
    assert read(multipart("alternative", f"\n{plain}", "Content-Type: text/html\n\n<p>rich</p>")).text() == text


@pytest.mark.parametrize("charset", ["no-such", "us-ascii", "hex", "utf-8"])
def test_a_wrong_charset_loses_nothing(read, charset):
    assert read(f"Content-Type: text/plain; charset={charset}\n\nGrüße").text() == "Grüße"


def test_a_name_can_be_encoded_or_raw(read):
    file = read("Reply-To: =?iso-8859-1?Q?M=FCller?= <m@example.com>, Jürgen <j@example.com>\n\n")
    assert [person.name for person in file.people("Reply-To")] == ["Müller", "Jürgen"]


def test_a_detached_text_is_read_from_beside_the_file(read, tmp_path):
    file = read(multipart("mixed", "Content-Type: text/plain\nX-Apple-Content-Length: 4\n"))
    assert file.text() is None
    (tmp_path / "Attachments/7/1").mkdir(parents=True)
    (tmp_path / "Attachments/7/1/part.txt").write_text("here")
    assert file.text() == "here"


def test_what_a_sender_chose_is_read_within_bounds(read):
    assert len(read(multipart("mixed", *["\nx"] * 300)).text().split()) == 200
    assert len(read(f"Subject: {'=?utf-8?Q?a?= ' * 9000}\n\n").header("Subject")) < 4000
    assert read("\n" + "x" * 2000, max_bytes=1000).cut


def test_endless_nesting_is_unreadable_and_no_crash(read, request):
    # Libraries that other tests import raise Python's usual limit.
    request.addfinalizer(partial(sys.setrecursionlimit, sys.getrecursionlimit()))
    sys.setrecursionlimit(1000)
    with pytest.raises(Unreadable):
        read("".join(f"Content-Type: multipart/mixed; boundary=b{n}x\n\n--b{n}x\n" for n in range(1500)))
