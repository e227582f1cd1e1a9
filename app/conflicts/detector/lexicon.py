"""What the rules know of English, with the commonest small words of German, French and Spanish."""

import threading
from functools import lru_cache

import Stemmer

_STEMMER, _STEMMING = Stemmer.Stemmer("english"), threading.Lock()
_IRREGULAR_PAIRS = (
    "began:begin begun:begin bought:buy brought:bring built:build came:come chose:choose chosen:choose gave:give "
    "given:give went:go got:get grew:grow held:hold kept:keep led:lead lost:lose made:make met:meet paid:pay ran:run "
    "rose:rise fell:fall said:say sent:send sold:sell spent:spend took:take taken:take told:tell wrote:write "
    "written:write won:win found:find saw:see"
)
IRREGULAR = dict(pair.split(":") for pair in _IRREGULAR_PAIRS.split())


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    with _STEMMING:
        return str(_STEMMER.stemWord("go" if word == "goes" else IRREGULAR.get(word, word)))


def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


BE = words("is are was were be been being am ist sind est sont es son :")
ARTICLES = words("a an the our my its your der die das den dem ein eine einen le la les un une el los las")
PREPOSITIONS = words(
    "for in on at with during from via through under by as per to of about into up out off over "
    "für im bei nach von zu um am pour dans de du des à para en"
)
FUNCTION_WORDS = words(
    "we i and or that this these those there here which who will shall can may must do does did have has had having "
    "also now still just currently already always ever yet all any each every both so then than please s longer "
    "anymore more again actually officially fully strictly really too very exactly total going them it him her you "
    "however therefore instead usually normally typically generally wir ich nous und et y hat haben wird werden"
)
NEGATIONS = words("not no never none nobody nothing neither nor nicht kein keine keinen nie pas jamais nunca")
_OPPOSITE_PAIRS = (
    "forbidden:allowed prohibited:allowed banned:allowed optional:required disabled:enabled rejected:approved "
    "private:public inactive:active invalid:valid"
)
# Each word, and what it denies.
OPPOSITES = dict(pair.split(":") for pair in _OPPOSITE_PAIRS.split())
DENYING = NEGATIONS.union(OPPOSITES)
OTHER_PARTY = stems("competitor competition rival their his")

# A sentence with one of these supposes, asks, recalls or passes on something, and does not itself assert it.
UNASSERTED = words(
    "if whether would could might maybe perhaps possibly probably suppose assuming hypothetically previously formerly "
    "originally initially historically wrongly mistakenly incorrectly falsely some sometimes many most "
    "suggest suggests suggested propose proposes proposed consider considered considering evaluated evaluating wish "
    "want wants wanted hope hopes asks asked asking wonder think thinks thought believes believed rumour rumor idea "
    "wenn ob vielleicht früher"
)
# Their subject is in another sentence.
POINTING_BACK = words("it they he she that these those")

# They link a subject to its value and say little else, so either sentence may do without them.
LINKING = stems(
    "allow permit offer provide give get receive include contain come support accept available possible able entitled "
    "use take make set fix schedule go run last hold keep stand stay become move change update raise increase reduce "
    "lower extend postpone reschedule confirm agree decide promise guarantee cover apply incur earn grant issue claim "
    "happen occur advertise valid worth need require mandatory necessary should let work locate base"
)
# Nouns and adjectives of which the same is true: "the Pro plan" is "Pro".
FILLERS = stems(
    "plan place value amount number size length long period window time date day tier package subscription company "
    "new current standard official regular normal rate address effective immediately"
)
# The same, in a sentence that names a sum of money or a percentage.
PRICING = stems("cost price pricing charge pay quote bill fee sell list kostet coûte cuesta")
OFFERING = stems("allow permit offer provide support accept include available")
GIVING = stems("give offer quote promise send charge grant tell bill")
CONTACTING = stems("contact email mail call phone ring message text ping write send reach reply meet invite")
BEFORE_A_VERB = words("i we and then please will must should always have just also")
# A rule with one of these holds for every case, whatever else is said of that case.
UNIVERSAL = words("all every each any always never only must")
REQUIRING = stems("require need mandatory necessary compulsory")
# Past events that happen once, so that two accounts of one can differ.
HAPPENS_ONCE = stems("founded born incorporated established signed launched raised acquired approved rejected agreed")
# A number after one of these names a thing: "invoice 1041".
NUMBERED = stems(
    "version release invoice order ticket issue room floor phase step sprint week tier level chapter item option "
    "number no pr build gate batch part stage server node"
)
