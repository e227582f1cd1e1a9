"""What the matching knows of English. In other languages it goes by figures, names and shared words alone."""

from functools import lru_cache

from app.index.text.stopwords import ENGLISH
from app.index.text.words import OPENING_CHARS, stem


def _stem(word: str) -> str:
    return stem(word)[:OPENING_CHARS]


def _groups(text: str) -> list[list[str]]:
    return [group.split() for group in text.split("|")]


_SAME = _groups(
    "cost price pricing fee charge rate priced | pay paid payment payable settle | invoice bill billing | "
    "client customer | limit cap capped max maximum most exceed under below ceiling | least minimum min floor | "
    "begin began start kickoff | end finish close closed | expire expiry expiration lapse | buy bought purchase | "
    "send sent go goes went | keep kept retain retention store | meet met meeting sync | email mail | "
    "phone telephone call ring | month monthly mo | year yearly annual annually yr | week weekly | day daily | "
    "hour hourly hr | quarter quarterly | night nightly | employee staff headcount people | seat licence license | "
    "short brief concise | big large | quick fast | reply respond response answer | approve approval signoff | "
    "need require must | allow permit | ship shipping deliver delivery | launch release | due deadline | "
    "database db | production prod | repository repo | postgres postgresql pg | vendor supplier provider | "
    "plan tier | article post | write wrote written | lead led head | own owner | retry retries attempt | "
    "discount off | office headquarters hq | version ver | euro eur | dollar usd | pound gbp sterling | "
    "choose chose pick | hold held | check verify | help assist | doc document documentation | renew renewal | "
    "open available | "
    "quote quotation | budget spend spent | target goal | backup snapshot | delete remove purge | free complimentary"
)
_MEANT = {_stem(word): _stem(group[0]) for group in _SAME for word in group}


@lru_cache(maxsize=20_000)
def key_of(word: str) -> str:
    """The same for a folded word's forms and its plainest synonyms."""
    return _MEANT.get(stemmed := _stem(word), stemmed)


def forms_of(key: str) -> list[str]:
    """How the words that have this key begin."""
    return [key.removesuffix("i"), *(stemmed.removesuffix("i") for stemmed, meant in _MEANT.items() if meant == key)]


def _keys(text: str) -> frozenset[str]:
    return frozenset(map(key_of, text.split()))


MONTHS = "january february march april may june july august september october november december".split()
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()

# Of each group, one word holding rules out the others.
_EXCLUSIVE = _groups(
    f"{' '.join(MONTHS)} | {' '.join(WEEKDAYS)} | hour day night week fortnightly biweekly month quarter year | "
    "morning afternoon evening night | weekday weekend | euro dollar pound franc yen | north south east west | "
    "red green blue yellow orange purple black white grey gray navy teal | staging production sandbox | "
    "limit least | before after | first second third last | enabled disabled | required optional | "
    "allowed forbidden banned | public private | internal external | include exclude | formal informal casual | "
    "inbound outbound | high medium low | short long | manual automatic | remote onsite hybrid | true false | "
    "approved rejected | increase decrease | gross net | domestic international | standard express | "
    "email phone fax chat | primary secondary | active paused cancelled | import export | upfront arrears"
)
_GROUPS_OF: dict[str, set[str]] = {}
for _group in _EXCLUSIVE:
    for _word in _group:
        _GROUPS_OF.setdefault(key_of(_word), set()).update(map(key_of, _group))


def opposites(key: str) -> set[str]:
    return _GROUPS_OF.get(key, set()) - {key}


FILLERS = ENGLISH | frozenset(
    "all also always am again already being both currently current each either every ever existing here just latest "
    "more much new now only other out over own per please really same shall since some still such through today too "
    "up upon usual usually very via while will within without yet around roughly approximately including between "
    "during across against because however yesterday tomorrow down onto whenever once unless not no never don t "
    "doesn isn aren won cannot nor none agreed actual total full whole one it's don't".split()
)
NEGATIONS = frozenset("not no never cannot nobody none nothing avoid stop t".split())
# Verbs that tie a subject to its value. A text that says the same often has another.
LIGHT = _keys(
    "use run ran get got take took make made give gave given come came set put stay remain sit stand live happen occur "
    "need send hold say said rely depend base locate host last prefer want work handle offer provide include "
    "schedule pin allow apply carry look ensure sure note confirm amount equal contain place"
)
ORDERS = _keys(
    "keep pay post write reply answer book charge limit publish address ask file report sign review escalate route"
)
# Words that any text in a workspace may hold.
GENERAL = _keys(
    "owner team company morning afternoon evening "
    "business service client hour day week month quarter year weekday thing number value default long "
    "right good next time limit least"
)
TIME_ZONES = _keys("utc gmt cet cest bst est edt et pst pdt pt")
# What stands beside a value that is told as history.
PAST = frozenset(
    "previously formerly former originally earlier old outdated obsolete superseded retired legacy prior".split()
)
# Common words that open a sentence as a name would.
COMMON = _keys(
    "cost pay invoice client limit start end ship launch due support team work staff budget plan office contract "
    "lunch rent tax access data traffic uptime revenue note update summary status reminder draft total result next "
    "action item date time term check step question answer subject re fyi todo hi hello dear thanks good our trial "
    "database production staging backup renewal discount email phone call meeting reply quote target standup stock "
    "deploy build test review report offer order account server service price risk context background finding "
    "everything everyone nothing anything someone remember ask tell let book follow add open see"
)
