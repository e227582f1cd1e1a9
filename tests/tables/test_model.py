"""Random writes against a plain in-memory model, compared at every version."""

import copy
import json
import random

import pytest

from tests.support.api import refusal

KEYS = [*range(8), *map(str, range(8)), "ab", " AB", "Ab ", "é", "É", "x y", "a@example.com", "A@Example.com"]
VALUES = [0, 1, 1.0, True, False, None, "", "a", "A", "b", -2.5, 10, "10", 9, [1], {"n": None}]
NOT_NUMBERS = [True, False, "a", "b", [1], {"n": None}]


def identity(value):
    return str(value).strip().lower() if "@" in str(value) else str(value).strip()


def spelled(value):
    return {"null": "", "1.0": "1"}.get(exact(value), exact(value).strip('"'))


def exact(value):
    return json.dumps(value, sort_keys=True)


class Model:
    def __init__(self):
        self.key, self.columns, self.rows = None, [], []

    def find(self, rows, row):
        return next((each for each in rows if identity(each[self.key]) == identity(row[self.key])), None)

    def accepts(self, rows, mode, key):
        key = key or self.key
        if not key:
            return mode not in ("upsert", "delete")
        kept = [] if mode == "replace" else self.rows
        if not all(key in row for row in rows + kept) or len({identity(row[key]) for row in kept}) < len(kept):
            return False
        cells = {(identity(row[key]), name, spelled(row[name])) for row in rows for name in row if name != key}
        return mode == "delete" or len({cell[:2] for cell in cells}) == len(cells)

    def write(self, rows, mode, key):
        self.key = key or self.key
        mode = mode or ("upsert" if self.key else "append")
        before, names = copy.deepcopy(self.rows), [name for row in rows for name in row]
        if mode == "replace":
            self.rows, self.columns = [], [] if names else self.columns
        if mode != "delete":
            self.columns += names
        self.columns = list(dict.fromkeys(self.columns + [self.key] * bool(self.key)))
        for row in rows:
            found = self.key and self.find(self.rows, row)
            if mode == "delete":
                self.rows = [each for each in self.rows if each is not found]
            elif not found:
                self.rows.append(dict(row))
            elif mode != "append" or not self.find(before, row):
                found.update({name: value for name, value in row.items() if name != self.key})
        return before


def random_write(chance, keyed):
    def row():
        cells = {name: chance.choice(VALUES) for name in chance.sample("abcd", chance.randint(1, 3))}
        return cells if chance.random() < 0.02 else {"id": chance.choice(KEYS)} | cells

    rows = [row() for _ in range(chance.choice([0, 1, 1, 2, 5, 12]))]
    mode = chance.choice([None, None, "append", "upsert", "upsert", "delete", "replace"])
    rows = [{"id": row.get("id", 0)} for row in rows] if mode == "delete" else rows
    return rows, mode, "id" if keyed and chance.random() < 0.5 else None


@pytest.mark.parametrize("seed", range(3))
def test_every_version_equals_the_model(table, owner, seed):
    chance, model, versions = random.Random(seed), Model(), [Model()]
    table.write([])
    for step in range(70):
        rows, mode, key = random_write(chance, keyed=step >= 8 * seed)
        if not model.accepts(rows, mode, key):
            assert refusal(table.write, rows, mode=mode, key=key).status == 422
            continue
        before, written = (
            model.write(rows, mode, key),
            table.write(rows, mode=mode, key=key, expected_version=len(versions)),
        )
        versions.append(copy.deepcopy(model))
        assert (written["version"], written["row_count"]) == (len(versions), len(model.rows))
        assert written["inserted"] - written["deleted"] == len(model.rows) - len(before)

    assert len(versions) > 25
    replayed = []
    for number, expected in enumerate(versions, 1):
        read = table.get(version=number, limit=1000)
        assert (read["key"], read["columns"], read["total"]) == (expected.key, expected.columns, len(expected.rows))
        assert exact(read["rows"]) == exact(expected.rows)
        if "a" in expected.columns:
            large = [row for row in expected.rows if exact(row.get("a")) in ("9", "10", '"10"')]
            large.sort(key=lambda row: -int(row["a"]))
            assert exact(table.rows(version=number, where={"a": {"gt": 1, "ne": NOT_NUMBERS}}, order_by="-a")) == exact(
                large
            )
        for change in owner.get(f"/tables/leads/versions/{number}/changes", limit=500)["items"]:
            if change["before"]:
                replayed.remove(exact(change["before"]))
            if change["after"]:
                replayed.append(exact(change["after"]))
        assert sorted(replayed) == sorted(map(exact, expected.rows))
