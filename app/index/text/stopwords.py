"""Words that only hold a question together. They are indexed, and left out of a query that has others."""

from collections.abc import Sequence


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH = _words(
    "a about an and any are as at be been but by can could d did do does for from had has have he her him his how i if "
    "in into is it its ll m may me my of on or our re s she should so t than that the their them then there these they "
    "this those to us ve was we were what when where which who whom whose why with would you your"
)
# German, French and Spanish, folded.
_OTHERS = (
    _words(
        "als am an auch auf aus bei das dass dem den der des die ein eine einem einen einer eines es fur haben hat "
        "hatte ich im in ist mit nach oder sich sind uber und vom von wann war waren warum was welche welchem welchen "
        "welcher welches wem wen wer werden wie wir wird wo wurde wurden zu zum zur"
    ),
    _words(
        "a au aux avec ce ces comment d dans de des du elle en est et il je l la le les nous on ont ou par pour "
        "pourquoi qu quand que quel quelle quelles quels qui se sont sur un une"
    ),
    _words(
        "a al como con cual cuales cuando de del donde el en es esta fue la las lo los o para por que quien se son su "
        "sus un una y"
    ),
)


def stopwords_for(words: Sequence[str]) -> frozenset[str]:
    """Those of the language that the words seem to be in. One hit is no evidence: `war` and `son` are English too."""
    return max((ENGLISH, *_OTHERS), key=lambda known: len(known.intersection(words)) + (known is ENGLISH))
