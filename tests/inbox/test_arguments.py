import pytest

from tests.support.api import refusal


@pytest.mark.parametrize(
    ("tool", "sent", "resolution", "unused"),
    [
        ("result", {"content": "x"}, "reject", {"edits": {"title": "New"}}),
        ("result", {"content": "x"}, "approve", {"option": "yes"}),
        ("decide", {"text": "x"}, "approve", {"project": "acme"}),
        ("decide", {"text": "x"}, "approve", {"edits": {"status": "closed"}}),
        ("update_self", {"instructions": "x"}, "approve", {"edits": {"role": "New"}}),
        ("message", {"text": "x"}, "dismiss", {"draft": "No"}),
    ],
)
def test_an_argument_that_a_resolution_would_ignore_is_refused(owner, scout, tool, sent, resolution, unused):
    scout.call(tool, **sent)
    [item] = owner.get("/inbox")["items"]
    assert refusal(owner.resolve, item, resolution, **unused).status == 422
    assert owner.get("/inbox")["items"] == [item]
