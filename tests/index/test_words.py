"""Symbols, names and languages. The texts of a test share one index, and each query must find only its own."""

import pytest
import Stemmer

from app.index.service import highlights

# A query in one form, and a text that has only another.
INFLECTED = {
    "arabic": ("مدرسة", "زرنا مدرستهم صباحا"),
    "armenian": ("քաղաք", "Մենք տեսանք նոր քաղաքներ"),
    "basque": ("mendi", "Atzo mendiak ikusi genituen"),
    "catalan": ("gat", "Els gats dormen tot el dia al sofà"),
    "czech": ("škola", "Děti jsou dnes ve škole"),
    "danish": ("skib", "Skibet sejler i morgen tidlig fra København"),
    "dutch": ("boek", "Wij kopen morgen nieuwe boeken"),
    "esperanto": ("hundo", "Mi vidis la grandajn hundojn hieraŭ"),
    "estonian": ("maja", "Need väikesed majad on müüdud"),
    "finnish": ("talo", "Me asumme isossa talossa järven rannalla"),
    "french": ("cheval", "Les chevaux sont vendus"),
    "german": ("Haus", "Die Häuser sind verkauft"),
    "greek": ("τιμή", "Οι τιμές ανέβηκαν"),
    "hindi": ("कमरा", "सभी कमरों में पंखे हैं"),
    "hungarian": ("kert", "A gyerekek a kertben játszanak"),
    "indonesian": ("beli", "Kami akan membeli kendaraan yang baru"),
    "irish": ("bád", "Tá siad ag teacht abhaile ar an mbád anocht"),
    "italian": ("libro", "Abbiamo comprato tre libri"),
    "lithuanian": ("upė", "Vakar plaukiojome upėje prie miško"),
    "nepali": ("गाउँ", "हामी गाउँमा बस्छौं र खेती गर्छौं"),
    "norwegian": ("båt", "Vi kjøpte båten av naboen i fjor høst"),
    "persian": ("درخت", "درخت‌های باغ سبز هستند"),
    "polish": ("umowa", "Podpisaliśmy wczoraj umowę"),
    "portuguese": ("falar", "Nós falamos com você ontem à noite"),
    "romanian": ("lup", "Lupii trăiesc în pădure"),
    "russian": ("книга", "Он доволен новой книгой"),
    "serbian": ("кућа", "Kupili smo kuću"),
    "sesotho": ("motho", "Batho ba tlile ho bona ka moo re phelang"),
    "spanish": ("pagar", "Ya pagamos la factura"),
    "swedish": ("bil", "Bilen är såld"),
    "tamil": ("வீடு", "அங்கே வீடுகள் உள்ளன"),
    "turkish": ("fiyat", "Fiyatlar yine arttı"),
    "yiddish": ("קינד", "די קינדער שפּילן זיך אין דרויסן"),
}


@pytest.fixture
def database():
    return "sqlite"


def test_every_language_of_the_stemming_library_is_stemmed(index):
    assert set(INFLECTED) == {name for name in Stemmer.algorithms() if "porter" not in name} - {"english"}
    index.put_all(**{language: text for language, (_, text) in INFLECTED.items()})
    found = {language: index.ids(query) for language, (query, _) in INFLECTED.items()}
    assert {language: ids for language, ids in found.items() if ids != [language]} == {}


def test_english_is_not_cut_by_other_stemmers_and_the_typed_form_leads(index):
    index.put_all(typed="Новая цена указана", form="Новую цену указали", care="The care plan is on the cart")
    assert (index.ids("цена"), index.ids("цену"), index.ids("car")) == (["typed", "form"], ["form", "typed"], [])
    index.put_all(word="Ask Acme today", part="Run syncAcmeOrders today")
    assert index.ids("acme") == ["word", "part"]


def test_spelling_does_not_hide_a_word(index):
    queries_by_text = {
        "Ported to C++17, from Go/C++.": ["c++", "what about the C++?"],
        "Ein C#-Entwickler": ["C#", "C♯"],
        "Plan C": ["C"],
        "Runs on (.NET 8)": [".net"],
        "Net income at example.net": ["net"],
        "Opened in Notepad++": ["notepad", "Notepad++"],
        "Done🎉👍🏽 ❤️ 🇩🇪": ["🎉", "👍", "❤", "🇩🇪"],
        "Flying to 🇪🇩🇰🇪": ["🇰🇪"],
        "Calls api.fetchBrindleInvoices() and XMLParser": ["brindle", "invoice", "BrindleInvoices", "xml", "parser"],
        "Zephra™ saves 10⁶ t of CO₂, says a report¹": ["zephra", "report", "co2"],
        "Room 106": ["106"],
        "وصلنا وبالسيارة": ["سيارة", "السياره", "للسيارة"],
        "هٰذَا كِتَـــابٌ رقم ٤٥٧": ["هذا", "الكتاب", "457", "۴۵۷"],
        "شرکت ملی": ["شركت", "ملي"],
        "דיברנו וכשהַמְּנַהֵל הגיע": ["מנהל", "למנהל"],
        "שחינו בים": ["ים", "הים"],
        "ראינו כלב": ["הכלב"],
        "Він купив комп’ютер": ["комп'ютер", "компʼютер", "комп`ютер", "компютер"],
        "O´Brien flew to Hawaiʻi": ["O'Brien", "obrien", "Hawaii", "Hawai’i"],
        "Fine, we'll see": ["fine"],
    }
    index.put_all(**{f"t{number}": text for number, text in enumerate(queries_by_text)})
    texts = dict(zip((f"t{number}" for number in range(len(queries_by_text))), queries_by_text, strict=True))
    found = {
        query: ([texts[id] for id in index.ids(query)], text)
        for text, queries in queries_by_text.items()
        for query in queries
    }
    assert {query: hits for query, (hits, text) in found.items() if hits != [text]} == {}
    assert index.ids("well") == index.ids("שלב") == []


def test_the_snippet_and_its_marks_show_the_form_that_matched(index):
    index.put("a", f"{'Погода была тихой. ' * 40}Мы снизили цену. Всё.")
    assert "цену" in (snippet := index.matches("цена")[0].snippet)
    assert len(snippet) <= 500
    for query, text, marked in [
        ("цена мясо", "Мы снизили цену на мʼясо", ["цену", "мʼясо"]),
        ("c++ 🚀", "C, C++ 🚀", ["C++", "🚀"]),
        ("acme", "Run syncAcmeOrders", ["syncAcmeOrders"]),
        ("كتاب", "قرأت الكِتَاب", ["الكِتَاب"]),
    ]:
        assert [text[start:end] for start, end in highlights(query, text)] == marked
