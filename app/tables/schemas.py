from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from app.citations.schemas import Outdated
from app.core.arguments.fields import MAX_INTEGER, Name, Phrase, ProjectOrAll, Ref, Slug, Title, Version
from app.core.arguments.inputs import Input
from app.core.arguments.jsontext import clean, parse_json
from app.core.errors import Invalid, TooLarge
from app.core.storage.paging import PageQuery
from app.core.tools.registry import Output, RunInput, WriteInput
from app.tables.checks import MAX_COLUMNS, MAX_ROWS, row_label
from app.tables.models import Cells
from app.tables.modes import Mode

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|"}


def _as_objects(rows: list[Any]) -> list[Any]:
    if len(rows) > MAX_ROWS:
        raise TooLarge(f"rows has {len(rows):,} rows, and the limit for one write is {MAX_ROWS:,}. Split them.")
    return [row if isinstance(row, dict) else _from_text(row, index) for index, row in enumerate(rows)]


def _from_text(row: Any, index: int) -> Any:
    try:
        if isinstance(row, str) and isinstance(parsed := parse_json(row), dict):
            return clean(parsed, depth=3)
    except Invalid:
        pass
    raise Invalid(f'{row_label(index)} is not a JSON object. Send each row as {{"column": "value"}}.')


Rows = Annotated[list[dict[str, Any]], BeforeValidator(_as_objects)]
Change = Literal["inserted", "updated", "deleted"]
Count = Annotated[int, Field(ge=0, le=MAX_INTEGER)]


class InProject(Input):
    project: Slug | None = None


class WriteOptions(Input):
    mode: Mode | None = None
    key: Name | None = Field(None, description="The column that identifies a row. Remembered.")
    title: Title | None = None
    entry_id: Name | None = Field(None, description="Attach the table to this entry.")
    expected_version: Version | None = None


class RowsWrite(WriteOptions):
    rows: Rows


class OwnerRowsWrite(RowsWrite):
    never_empty = ("mode", "key", "expected_version")


class TableWrite(WriteInput, InProject, RowsWrite):
    table_ref: Ref = Field(description="A lasting name, such as leads.")


class RowQuery(InProject):
    where: dict[str, Any] | None = None
    order_by: str | None = Field(None, description="A column; -name descends.")
    columns: Annotated[list[str], Field(max_length=MAX_COLUMNS)] | None = None
    limit: Annotated[int, Field(ge=1, le=MAX_ROWS)] = 100
    cursor: str | None = Field(None, description="next_cursor of the same query.")
    group_by: Annotated[list[str], Field(max_length=MAX_COLUMNS)] | None = None
    aggregate: dict[str, Any] | None = Field(None, description='{"value": "sum"}; or count, avg, min, max.')
    changed_since: Version | None = Field(None, description="A version.")
    compact: bool | None = Field(None, description="Rows as lists.")
    version: Version | None = None


class TableGet(RunInput, RowQuery):
    table_ref: Ref


class TableList(RunInput):
    project: ProjectOrAll | None = None


class Written(Output):
    id: str
    table_ref: str
    project: str
    version: int
    inserted: int
    updated: int
    deleted: int
    skipped: int
    row_count: int
    pending_review: bool = False


class RowsRead(Output):
    table_ref: str
    project: str
    title: str
    key: str | None
    columns: list[str]
    rows: list[Cells] | list[list[Any]]
    deleted: list[Any] | None = Field(None, exclude_if=lambda deleted: deleted is None)
    total: int
    version: int
    next_cursor: str | None
    outdated: Outdated | None = None


class TableSummary(BaseModel):
    model_config = ConfigDict(from_attributes=True, validate_by_name=True)

    id: str
    table_ref: str = Field(validation_alias="ref")
    project: str
    title: str
    key: str | None
    columns: list[str]
    row_count: int
    version: int
    updated_by: str
    updated_at: datetime


class Tables(Output):
    tables: list[TableSummary]


class TableView(TableSummary):
    created_by: str
    created_at: datetime
    archived_at: datetime | None


class TableQuery(PageQuery, InProject):
    archived: bool = False


class TableUpdate(Input):
    never_empty = ("key", "expected_version")

    title: Title | None = None
    table_ref: Ref | None = Field(None, description="Renames the table.")
    project: Slug | None = Field(None, description="Moves the table to this project.")
    key: Name | None = None
    archived: bool | None = None
    expected_version: Version | None = None


class TableRemoval(InProject):
    purge: bool = False


class OwnerRowQuery(RowQuery):
    q: Phrase | None = Field(None, description="Text that any cell contains.")
    offset: Count = 0


class OwnerRows(RowsRead):
    row_ids: list[str]
    archived_at: datetime | None


class RowEdit(Input):
    cells: dict[str, Any]


class Revert(Input):
    never_empty = ("expected_version",)

    version: Version
    expected_version: Version | None = None


class HistoryQuery(PageQuery, InProject):
    pass


class VersionView(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    version: int
    # A mode of a write, or what the owner did: `edit`, `key` or `revert`.
    mode: str
    key: str | None
    inserted: int
    updated: int
    deleted: int
    skipped: int
    row_count: int
    author: str
    # The run's `id`, and the name that its agent knows it by.
    run_key: str | None
    run_id: str | None = None
    run_task: str | None = None
    created_at: datetime


class ChangesQuery(InProject):
    limit: Annotated[int, Field(ge=1, le=500)] = 50
    cursor: Count = 0


class RowChange(BaseModel):
    change: Change
    before: Cells | None
    after: Cells | None


class FileOptions(Input):
    """What a file leaves open."""

    sheet: Name | None = None
    header_row: Annotated[int, Field(ge=1)] | None = None
    separator: Literal["comma", "semicolon", "tab", "bar"] | None = None
    encoding: Name | None = None
    decimal: Literal["point", "comma"] | None = None
    dates: Literal["dmy", "mdy"] | None = None
    types: Literal["auto", "text"] = "auto"
    totals: Literal["keep", "skip"] | None = None


class TableImport(InProject, WriteOptions, FileOptions):
    # `new` adds only the rows that the table has never had.
    mode: Literal[Mode, "new"] | None = None  # type: ignore[assignment]
    confirm: Name | None = Field(None, description="From the refusal that listed what this import would overwrite.")


class Overwrite(BaseModel):
    # The row's key, if the table has one.
    row: Any
    # None where a whole row would go or come back. `stored` or `imported` then has all its cells.
    column: str | None
    stored: Any
    imported: Any


class TableExport(InProject):
    format: Literal["csv", "xlsx", "json"] = "csv"
    version: Version | None = None
