"""Favouring the period that a query asks about."""

import re

import numpy as np

from app.core.storage.session import Session
from app.index.arrays import Array
from app.index.ranking.fusion import Ranking
from app.index.ranking.hits import read_hits
from app.index.schemas import Timing

_DAY_SECONDS = 86_400
# What is left of a score outside the period, and how much more just beside it: people misremember by a day.
_OUTSIDE, _BESIDE = 0.18, 0.15
# A text from the period that is this near the best in meaning leads, though others have the query's very words.
_AN_ANSWER, _BEHIND_AN_ANSWER = 0.5, 0.8
# The report for September is written in October. Factors for a text that names the period: from it, and from outside.
_IN_TITLE, _IN_TEXT, _NAMED_BESIDE = (1.3, 0.85), (1.1, 0.5), 0.3
_TITLES_READ = 30


def favour_period(session: Session, ranking: Ranking, timing: Timing) -> None:
    created, (first, last) = ranking.created, timing.bounds
    inside, relevance = timing.covers(created), ranking.relevance
    if timing.name_is_searched and not inside.any():
        return
    reach = np.clip((last - first) / 2, _DAY_SECONDS, 7 * _DAY_SECONDS)
    nearness = np.exp(-np.maximum(first - created, created - last).clip(0) / reach)
    outside = _OUTSIDE + _BESIDE * nearness
    closeness = np.nan_to_num(ranking.closeness)
    answers = inside & (closeness > _AN_ANSWER * closeness.max())
    if answers.any() and (rival := (relevance * outside)[~inside].max(initial=0)):
        outside *= min(1, _BEHIND_AN_ANSWER * relevance[answers].max() / rival)
    factors = np.where(inside, 1, outside)
    if timing.name:
        for named, (within, without) in (
            (ranking.names_period, _IN_TEXT),
            (_titled(session, ranking, timing.name), _IN_TITLE),
        ):
            factors = np.where(named, np.where(inside, within, without + _NAMED_BESIDE * nearness), factors)
    ranking.timeliness = factors / max(factors.max(), 1)


def _titled(session: Session, ranking: Ranking, name: str) -> Array:
    pattern, titled = re.compile(rf"\b{re.escape(name)}\b", re.IGNORECASE), np.zeros(len(ranking.slots), bool)
    order = ranking.order(ranking.relevance)
    if len(places := order[ranking.names_period[order]][:_TITLES_READ]):
        for place, (document, _) in read_hits(session, ranking, places).items():
            titled[place] = bool(pattern.search(document.title))
    return titled
