"""Reading out of a query which time it asks about."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from app.index.schemas import Timing
from app.index.text.stopwords import ENGLISH
from app.search.periods import MONTHS, NAMED, RELATIVE
from orbit_formats.dates import WEEKDAYS

# A longer text is a pasted passage or a brief, in which "today" is only a word.
_LONGEST_QUESTION = 200
_TICK = timedelta(microseconds=1)

_NEWEST = re.compile(
    r"""(?<![\w@#/:.-])(?:
      most[ ]recent(?:ly)? | recent(?:ly)? | (?<!at[ ]the[ ])latest | newest | freshest | lately | currently | nowadays
    | (?:right[ ]|as[ ]of[ ])?(?<!for[ ])now | these[ ]days | at[ ](?:the[ ]moment|present)
    | (?:most[ ])?up[ -]to[ -]date | (?<!at[ ])last(?=[?]?$)
    | (?<=what's[ ])new | (?<=what[ ]is[ ])new | (?<=anything[ ])new | any[ ]?more | still(?![ ](?:life|water|image))
    | (?<!electric[ ])(?<!electrical[ ])(?<!direct[ ])(?<!alternating[ ])(?<!ocean[ ])(?<!leakage[ ])
      current(?![ ](?:accounts?|assets?|liabilit\w+|ratio|affairs|draw|limit(?:er|ing)|sensors?|density|directory
        |(?:in|of|through|at|is|does|rating)\b))
    | (?<!at[ ])(?<!to[ ])last(?:[ ]time)?(?=[ ]\w)(?![ ](?:miles?|names?|resort|minute|straw|will|words?|call|chance
        |orders|supper|click|touch|pages?|lines?|rows?|columns?|steps?|digits?|four|letters?|chapter|leg|in|for|of|longer
        |(?:day|week|month|quarter|year|\w+day)[ ]of)\b)
    )(?![\w@/-]|\.\w)""",
    re.VERBOSE,
)
_OLDEST = re.compile(
    r"""(?<![\w@#/:.-])(?:
      oldest | earliest | originally | initially | very[ ]first | first[ ](?:ever|time(?![ ](?:buyer|user)))
    | (?:(?<=the[ ])|(?<=our[ ])|(?<=my[ ])|(?<=we[ ])|^)
      (?:first|original|initial)(?=[ ]\w)(?![ ](?:aid|class|names?|steps?|party|principles|lines?|rows?|pages?|floor
        |responders?|response|impressions?|half|quarter|time|in|of|day|week|month|year|public|equipment|chapter)\b)
    )(?![\w@/-]|\.\w)""",
    re.VERBOSE,
)
_LASTING = re.compile(r"\bhow long\b")
_PRESENT = re.compile(r"\b(?:is|are|do|does|what's|today's)\b")
_IN_A_NAME = re.compile(r"\b(?:black|cyber|good|easter|super|patch|taco|usa|every|each|next|coming|long) $")
_BEGINS_A_NAME = re.compile(r" (?:times|journal|roast|school|madness|fools?|show)\b")
_FUTURE = re.compile(r"\b(?:will|can|should|due|planned|scheduled|upcoming|going to|deadline|expires?)\b")
_LEAD_IN = re.compile(
    r"(?:\b(?P<link>since|after|before|prior to|until|up to|between|as of|back in|in|on|from|during|over|at|for|of) )?"
    r"(?:the )?(?:(?P<third>early|earlier|start of|beginning of|mid|middle of|late|end of)(?: in)?(?: the)? )?$"
)
_RANGE = re.compile(r" (?:and|to|through|until) (?:the )?")
_THIRDS = {"early": 0, "start of": 0, "beginning of": 0, "mid": 1, "middle of": 1, "late": 2, "end of": 2}
# With only these beside the time, a query asks for everything from then.
_NO_TOPIC = ENGLISH | set(
    "all anything everything something happen happened happening going go new news changed done filed written wrote "
    "show list tell give get got come came up entry entries result results work activity things stuff "
    "agents far".split()
)


@dataclass(frozen=True)
class Asked:
    # What is left to search for.
    topic: str
    timing: Timing | None = None


@dataclass(frozen=True)
class _Mention:
    start: int
    end: int
    since: datetime
    until: datetime
    is_named: bool


def read_time(query: str, now: datetime) -> Asked:
    """`now` is in the workspace's zone."""
    if len(query) > _LONGEST_QUESTION:
        return Asked(query)
    typed = " ".join(query.replace("’", "'").split())
    # Letter by letter, so that places in the two texts agree.
    text = "".join(letter.lower()[0] for letter in typed).replace("mid-", "mid ")
    timing, taken, dropped = Timing(), [], []
    if mentions := _mentions(text, typed, now):
        timing, place = _period(text, mentions, now)
        taken.append(place)
        dropped += [] if timing.name_is_searched else [place]
        if "today" in text[slice(*place)] and _PRESENT.search(text):
            # The price today is the one that was filed last, be that a month ago.
            timing = replace(timing, order="newest")
    wishes: tuple[tuple[Literal["newest", "oldest"], re.Pattern[str]], ...] = (("oldest", _OLDEST), ("newest", _NEWEST))
    for order, pattern in wishes:
        for found in pattern.finditer(_without(text, taken)):
            if timing.order in (None, order) and not (found[0] == "last" and _LASTING.search(text)):
                timing = replace(timing, order=order)
                taken.append(found.span())
                dropped.append(found.span())
    if not taken:
        return Asked(query)
    has_topic = not _NO_TOPIC.issuperset(re.findall(r"\w+", _without(text, taken)))
    topic = " ".join(_without(typed, dropped).split()) if has_topic else "*"
    if not has_topic and timing.name and timing.name in text:
        topic, timing = typed, replace(timing, name_is_searched=True)
    words = ", ".join(typed[slice(*place)] for place in sorted(taken))
    return Asked(topic, replace(timing, has_topic=has_topic, words=words))


def _without(text: str, places: list[tuple[int, int]]) -> str:
    for start, end in places:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _mentions(text: str, typed: str, now: datetime) -> list[_Mention]:
    """In the order of the text. Of two that overlap, the longer."""
    every = []
    for phrases in (RELATIVE, NAMED):
        for pattern, reading in phrases:
            for found in pattern.finditer(text):
                # There is no 31 June.
                with suppress(ValueError, OverflowError):
                    every.append(_Mention(*found.span(), *reading(found, now), phrases is NAMED))
    kept: list[_Mention] = []
    for one in sorted(every, key=lambda each: each.start - each.end):
        if all(one.end <= other.start or other.end <= one.start for other in kept):
            kept.append(one)
    return sorted((each for each in kept if each.since <= now and _is_a_time(text, typed, each)), key=lambda m: m.start)


def _is_a_time(text: str, typed: str, mention: _Mention) -> bool:
    before, words, after = text[: mention.start], text[mention.start : mention.end], text[mention.end :]
    if _IN_A_NAME.search(before) or _BEGINS_A_NAME.match(after) or (mention.is_named and _FUTURE.search(text)):
        return False
    if words not in ("may", "march"):
        return True
    lead_in = _LEAD_IN.search(before)
    return bool(lead_in and (lead_in["link"] or lead_in["third"])) or (bool(before) and typed[mention.start].isupper())


def _period(text: str, mentions: list[_Mention], now: datetime) -> tuple[Timing, tuple[int, int]]:
    first, last = mentions[0], mentions[-1]
    lead_in = _LEAD_IN.search(text, 0, first.start)
    assert lead_in, "every part of it is optional"
    link, since, until, end = lead_in["link"], first.since, first.until, first.end
    if (third := _THIRDS.get(lead_in["third"])) is not None:
        length = timedelta(((until - since).days + 3) // 3)
        since, until = since + third * length, min(until, since + (third + 1) * length - _TICK)
    if first is not last and (_RANGE.fullmatch(text, first.end, last.start) or not text[end : last.start].strip(" ,")):
        is_range = bool(text[end : last.start].strip(" ,"))
        since, until = (min(since, last.since), max(until, last.until)) if is_range else (last.since, last.until)
        link, end = "between", last.end
    place = (lead_in.start(), end + 2 * text.startswith("'s", end))
    if link in ("since", "after"):
        return Timing(until + _TICK if link == "after" and until < now else since), place
    if link in ("before", "prior to"):
        return Timing(None, since - _TICK, "newest"), place
    if link in ("until", "up to", "as of"):
        return Timing(None, until, "newest"), place
    words = text[first.start : first.end]
    is_about = (
        first.is_named
        and link != "between"
        and not re.search(r"\b(?:last|this|past|morning|afternoon|evening|night|week)\b", words)
    )
    if is_about:
        return Timing(since, until, name=words, name_is_searched=words not in (*MONTHS, *WEEKDAYS)), place
    is_month = link != "between" and re.search("(?:this|last|previous) month|^last (?:" + "|".join(MONTHS) + ")", words)
    return Timing(since, until, name=MONTHS[since.month - 1] if is_month else None), place
