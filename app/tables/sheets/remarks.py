"""What is imported as it is, though it is hardly data: error cells, a row of units, dates as day counts."""

import re
from collections.abc import Sequence

from app.core.arguments.warnings import warn
from app.tables.checks import listed
from app.tables.comparing import as_text, fold
from app.tables.sheets.addresses import cell_name
from app.tables.sheets.lines import Line
from app.tables.sheets.numbers import CURRENCY, any_amount

ERROR = re.compile(r"#(?:N/A|DIV/0!|NAME\?|(?:NULL|NUM|REF|VALUE|SPILL|CALC|FIELD|BLOCKED|ERROR)!)|Err:5\d\d")

_MOST_NAMED = 10
_ROWS_LOOKED_AT = 20
_NAMES_A_DATE = re.compile(r"(?:.*[ _])?(?:date|datum|since|deadline|created|updated|birthday)(?:[ _](?:at|on))?")
# As spreadsheets count the days from 1954 to 2064.
_DAY_COUNT = re.compile(r"[2-5]\d{4}(?:[.,]\d+)?")
_MEASURE = (
    r"[%‰]|°[cf]?|deg ?[cf]?|[kmcµun]?(?:m[23²³]?|g|l|s|w|wh|v|a|j|pa|hz|mol)|[kmgt]b|t|h|hrs?|min|sec|mi|ft|in|lbs?|oz"
    rf"|ha|bar|psi|ppm|rpm|mph|pcs|units?|count|(?:second|minute|hour|day|week|month|year)s?|k?(?:{CURRENCY})"
)
_UNIT = re.compile(rf"(?:in )?(?:{_MEASURE})(?:/(?:{_MEASURE}))?|\(.{{1,20}}\)|\[.{{1,20}}\]", re.IGNORECASE)


def some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def remark_on_errors(body: list[Line]) -> None:
    errors = [
        f"{cell_name(line.number - 1, index)} ({value})"
        for line in body
        if b"#" in line.packed or b"Err:" in line.packed
        for index, value in line.cells.items()
        if isinstance(value, str) and ERROR.fullmatch(value)
    ]
    if errors:
        warn(f"There is an error in place of a value in {some_of(errors)}. It was imported as that text.")


def remark_on_day_counts(body: list[Line], names: dict[int, str]) -> None:
    rows = [line.cells for line in body[:_ROWS_LOOKED_AT]]
    for index, name in names.items():
        texts = [as_text(cells[index]) for cells in rows if index in cells]
        if texts and _NAMES_A_DATE.fullmatch(fold(name)) and all(map(_DAY_COUNT.fullmatch, texts)):
            warn(
                f"{name!r} has numbers such as {texts[0]}, which may be dates that have lost their format. If so, give "
                "the column a date format in a spreadsheet program, and import it again."
            )


def row_of_units(body: list[Line]) -> Line | None:
    """The first row, if it has a unit in a column of numbers, and no number itself."""
    if len(body) < 2 or any(any_amount(value) for value in body[0].cells.values()):
        return None
    below = [line.cells for line in body[1 : 1 + _ROWS_LOOKED_AT]]
    units = [
        text
        for index, value in body[0].cells.items()
        if _UNIT.fullmatch(text := as_text(value)) and text.lower() != "n/a"
        if 2 * sum(any_amount(cells.get(index)) for cells in below) > len(below)
    ]
    if not units:
        return None
    warn(f"Row {body[0].number} looks like units ({listed(units)}), and was imported as a row. Delete it if it is.")
    return body[0]
