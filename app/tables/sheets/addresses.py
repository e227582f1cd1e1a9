"""A spreadsheet's names for its columns and cells. Rows and columns count from 0.

xlsxwriter is imported on first use, since every start of the server would otherwise load all of it.
"""

from functools import cache


@cache
def column_name(column: int) -> str:
    from xlsxwriter.utility import xl_col_to_name

    return str(xl_col_to_name(column))


@cache
def column_number(name: str) -> int:
    return cell_position(f"{name}1")[1]


def cell_position(name: str) -> tuple[int, int]:
    from xlsxwriter.utility import xl_cell_to_rowcol

    row, column = xl_cell_to_rowcol(name)
    return row, column


def cell_name(row: int, column: int) -> str:
    return f"{column_name(column)}{row + 1}"
