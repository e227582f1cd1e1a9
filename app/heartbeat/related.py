"""The hits for a run's task, without what the heartbeat holds anyway."""

from collections.abc import Container

from app.heartbeat.budget import Part, chars
from app.search.schemas import Hit

MOST_RELATED = 3


class Related(Part[Hit]):
    def __init__(self, hits: list[Hit], offered: Container[str]) -> None:
        """`offered` has the ids that other lists will hold if there is room. Those hits take their turn last."""
        self._hits = hits
        super().__init__(sorted(hits, key=lambda hit: hit.id in offered)[:MOST_RELATED])

    def settle(self, held: Container[str], room: int) -> int:
        """Choose again, now that the other lists are full. Takes and returns the room that is free."""
        room += sum(chars(hit) + len(", ") for hit in self.taken)
        again = Part([hit for hit in self._hits if hit.id not in held][:MOST_RELATED])
        room -= again.take(room)
        self.taken = again.taken
        return room
