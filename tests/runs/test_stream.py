from itertools import islice

import pytest

from app.core.feed.reading import BATCH, PRUNED_THROUGH
from app.core.principal import ORBIT
from app.core.storage.state import set_state
from app.events import Logged, publish
from tests.support.streams import listening


def test_nothing_is_missed_across_a_dropped_connection(orbit, scout):
    scout.start()
    with listening(orbit) as events:
        scout.event(message="One")
        first = next(events)
    scout.event(message="Two"), scout.event(message="Three")
    with listening(orbit, first["id"]) as events:
        assert [each["data"]["text"] for each in (first, next(events), next(events))] == ["One", "Two", "Three"]


def test_streams_that_come_and_go_each_get_every_row_once_and_in_order(orbit):
    def burst(name, rows):
        texts = [f"{name} {number}" for number in range(rows)]
        with orbit.runtime.database.write() as session:
            for text in texts:
                publish(session, Logged(ORBIT, text))
        return texts

    def heard(events, count):
        return [each["data"]["text"] for each in islice(events, count)]

    with listening(orbit) as first:
        burst("Opening", 1)
        opening = next(first)["id"]
        early = burst("Early", 2 * BATCH + 1)
        assert heard(first, len(early)) == early
        with listening(orbit, opening) as behind, listening(orbit) as fresh:
            late = burst("Late", BATCH) + burst("Later", 3)
            assert heard(behind, len(early + late)) == early + late
            assert heard(fresh, len(late)) == heard(first, len(late)) == late
        last = burst("Last", 1)
        assert heard(first, 1) == last
    with listening(orbit) as after_all_left:
        again = burst("Again", 2)
        assert heard(after_all_left, 2) == again


def test_a_pruned_or_unknown_id_gets_a_reset(orbit, scout):
    scout.start()
    with orbit.runtime.database.write() as session:
        set_state(session, PRUNED_THROUGH, 2)
    for last_id in ("1", "999999", "junk"):
        with listening(orbit, last_id) as events:
            assert next(events)["event"] == "reset"


def test_a_revoked_key_loses_its_stream(orbit, owner):
    key = owner.post("/keys", name="second", role="owner")
    with listening(orbit, key=key["key"]) as events:
        owner.delete(f"/keys/{key['id']}")
        assert list(events) == []


class TestOnPostgres:
    @pytest.fixture
    def database(self):
        return "postgresql"

    def test_a_row_that_commits_late_is_not_skipped(self, orbit, scout):
        scout.start()
        with listening(orbit) as events:
            with orbit.runtime.database.write() as slow:
                publish(slow, Logged(ORBIT, "Earlier id, later commit"))
                scout.event(message="Later id, earlier commit")
                assert next(events)["data"]["text"] == "Later id, earlier commit"
            assert next(events)["data"]["text"] == "Earlier id, later commit"
