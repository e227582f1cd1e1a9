import pytest

from mac_agent.context import Caller
from mac_protocol.errors import Invalid
from mac_protocol.grants import Policy
from mac_protocol.plans import Risk


def parse(text):
    return Policy.parse(text, ["open_url"])


def classes(policy, area):
    return {risk.value for risk in Risk if policy.allows("tool", area, risk)}


def test_the_default_sends_nothing_and_leaves_four_areas_off():
    assert classes(parse(" "), "mail") == {"read", "draft", "write"}
    assert [classes(parse(""), area) for area in ("clipboard", "browser", "screen", "web")] == [set()] * 4


def test_no_class_implies_another():
    assert classes(parse("Mail = Send"), "mail") == {"send"}


def test_unnamed_areas_keep_the_default_unless_there_is_a_star():
    assert classes(parse("mail=all"), "notes") == {"read", "draft", "write"}
    assert classes(parse("*=none,mail=all"), "notes") == set()
    assert len(classes(parse("*=none,mail=all"), "mail")) == 5


def test_policies_only_narrow_each_other():
    both = parse("mail=read+send,-open_url") & parse("*=read+write")
    assert classes(both, "mail") == {"read"} and classes(both, "web") == set()
    assert not both.allows("open_url", "apps", Risk.WRITE)


@pytest.mark.parametrize(
    "text", ["mial=read", "mail=raed", "mail", "mail=", "mail=all+read", "mail=read,mail=send", "mail=read,", "-nope"]
)
def test_a_typing_error_is_fatal(text):
    with pytest.raises(Invalid):
        parse(text)


@pytest.mark.parametrize("text", ["calendar=read", "-open_url", " "])
def test_a_keys_grant_gives_nothing_of_an_area_that_it_does_not_name(mac, text):
    mac.file("a.txt")
    mac.caller = Caller(grant=text)
    assert "mac_grant" in mac.call("read_file", path="~/a.txt").text
