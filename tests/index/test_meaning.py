"""With the default model, which is downloaded on first use."""

import pytest
from sqlalchemy import func, select

from app.core.background.jobs import waiting_for_index
from app.core.settings import Settings
from app.index import service
from app.index.meaning import memory_vectors, postgres_vectors
from app.index.models import PassageVector

CAR, CAKE = "My car needs new tyres before winter.", "The cake takes three eggs."
only_sqlite = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def embedding_model():
    return Settings.model_fields["embedding_model"].default


def count(index, what):
    with index.runtime.database.read() as session:
        return what(session)


def vectors(session):
    return session.scalar(select(func.count()).select_from(PassageVector))


def test_a_text_is_found_by_keyword_at_once_and_by_meaning_once_embedded(index):
    index.put_all(car=CAR, cake=CAKE)
    assert (index.ids("tyres"), index.ids("automobile maintenance")) == (["car"], [])
    assert (count(index, waiting_for_index), index.status().embedded) == (2, 0)
    index.work()
    assert (index.ids("automobile maintenance"), index.ids("quarterly tax filing")) == (["car"], [])
    assert (count(index, waiting_for_index), index.status().embedded, index.status().state) == (0, 2, "ready")


def test_the_meaning_of_an_old_version_leaves_with_it(index):
    index.put_all(a=CAR, b=CAR)
    index.work()
    index.put("a", CAKE)
    index.remove("b")
    assert (index.ids("automobile maintenance"), count(index, vectors)) == ([], 0)


def test_a_version_replaced_while_it_is_embedded_gets_no_vectors(index, monkeypatch):
    index.put("a", CAR)
    encoder = index.embedder().encoder

    def overtaken(texts):
        monkeypatch.undo()
        index.put("a", CAKE)
        return encoder.encode_passages(texts)

    monkeypatch.setattr(encoder, "encode_passages", overtaken)
    index.work()
    assert (index.ids("automobile maintenance"), index.ids("baking recipe")) == ([], ["a"])


@only_sqlite
def test_an_entry_that_waits_for_embedding_is_not_held_back(index):
    index.put("old", "Winter is when the days are short and the tyres of many cars are changed, among other things.")
    index.work()
    index.put("new", "Winter tyres")
    assert index.ids("winter tyres") == ["new", "old"]


@pytest.mark.parametrize("approximate", [False, True])
def test_filters_apply_before_the_nearest_are_cut(index, monkeypatch, approximate):
    if approximate:
        monkeypatch.setattr(memory_vectors, "_MEASURED", 0)
        monkeypatch.setattr(postgres_vectors, "_ALWAYS_EXACT", 0)
        monkeypatch.setattr(postgres_vectors, "_HNSW_ROW_COST", 0)
    index.put("wanted", CAR, project="home")
    index.put_all(**{f"n{n}": f"Servicing vehicle {n}" for n in range(170)})
    index.put("cake", CAKE, project="home")
    index.work()
    assert index.ids("automobile maintenance", projects=("home",)) == ["wanted"]
    assert index.ids("baking recipe") == ["cake"]


@only_sqlite
def test_the_passage_that_is_closest_in_meaning_is_shown(index):
    index.put("a", f"{'The committee discussed the annual budget. ' * 22}\n\n{f'{CAR} ' * 8}")
    index.work()
    assert index.matches("automobile maintenance")[0].snippet.startswith(CAR)


@only_sqlite
def test_a_script_that_the_model_cannot_read_is_searched_by_word(index):
    index.put_all(meeting="来週は東京で会議があります", other="猫は黒いです")
    index.work()
    assert index.ids("会議") == ["meeting"]


@only_sqlite
def test_a_real_word_is_not_taken_for_a_typo(index):
    index.put("a", "Seating for the hearing")
    index.embedder()
    assert (index.ids("heating"), index.ids("heafing")) == ([], ["a"])


@only_sqlite
def test_meaning_leads_where_no_text_has_the_words_of_the_question(index):
    index.put_all(
        answer="Dana is allergic to peanuts and shellfish.",
        echo="The team should avoid lunch meetings.",
        other="The printer is out of toner.",
    )
    index.work()
    assert index.ids("Which foods make Dana sick, so that we avoid them at lunch?")[0] == "answer"


@only_sqlite
def test_embed_gives_comparable_vectors(index):
    index.embedder()
    car, cake, vehicle = service.embed(index.runtime, [CAR, CAKE, "The vehicle needs snow wheels."])
    assert car @ car == pytest.approx(1)
    assert car @ vehicle > car @ cake + 0.15


def test_rebuilding_embeds_everything_again(index):
    index.put_all(car=CAR, cake=CAKE)
    index.work()
    with index.runtime.database.write() as session:
        service.rebuild(session)
    assert (count(index, waiting_for_index), count(index, vectors), index.ids("eggs")) == (2, 0, ["cake"])
    index.work()
    assert index.ids("automobile maintenance") == ["car"]


@only_sqlite
def test_replaced_vectors_do_not_pile_up_in_memory(index, monkeypatch):
    monkeypatch.setattr(memory_vectors, "_TOLERATED_WASTE", 3)
    for number in range(12):
        index.put("a", f"{CAR} {number}")
        index.work()
    assert len(index.embedder().store._rows.keys) <= 4
    assert index.ids("automobile maintenance") == ["a"]
