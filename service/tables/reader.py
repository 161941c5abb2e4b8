"""The one reader of users' tables."""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from service.domain.fields import Field, Quantity
from service.domain.problems import Problem, SpillcastError, quoted, refusal
from service.limits import (
    MOST_BYTES,
    MOST_CELLS,
    MOST_COLUMNS,
    MOST_ROWS,
    too_many_bytes,
    too_many_cells,
    too_many_rows,
)
from service.tables.headings import Column, Headings, check_unit, is_unit
from service.tables.json_records import parse_records
from service.tables.sheets import Rows, Sheet, sheets_of
from service.tables.table import Table

_MOST_TITLE_LINES = 50
_NUMBER_START = re.compile(r"(?!1/)[+−.,]?\d")
# Not any bracket: a table's title may be "[Draft] Spills".
_JSON_START = re.compile(r'{|\[\s*(?:[][{"\d]|null|$)')


class JsonTable(Table):
    """A JSON array. Its keys are checked as a single request's are, so none is unused."""

    def __init__(self, records: list[Any]) -> None:
        super().__init__([], records, [], {}, delimiter=",")

    def records(self, start: int = 0, stop: int | None = None) -> list[Any]:
        return self.rows[start:stop]


class _Header(NamedTuple):
    sheet: Sheet
    line: int
    headings: list[str]
    fields_found: int


def file_content(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise too_many_bytes(str(path))
    return content


def read_table(content: bytes, fields: Sequence[Field]) -> Table:
    """CSV, xlsx or a JSON array, told apart by content, since names and media types mislead."""
    start = content[:400].decode(json.detect_encoding(content), "ignore").lstrip()
    if _JSON_START.match(start):
        return JsonTable(parse_records(content))
    headings = Headings(fields)
    header, warnings = _find_header(sheets_of(content), headings, fields)
    lines, rows = _body(header)
    table = Table(
        header.headings,
        rows,
        lines,
        {at: found for at, text in enumerate(header.headings) if (found := headings.column(text))},
        next((at for at, text in enumerate(header.headings) if _is_id(text)), None),
        header.sheet.delimiter,
        header.sheet.wants_bom,
        warnings,
    )
    _take_unit_row(table)
    if not table.rows:
        message = (
            "There are no rows under the header. With curl, use --data-binary: -d joins lines."
        )
        raise refusal(None, "no_rows", message)
    _check_columns(table, fields, headings)
    return table


def _is_id(heading: str) -> bool:
    return heading.strip().casefold() == "id"


def _find_header(
    sheets: list[Sheet], headings: Headings, fields: Sequence[Field]
) -> tuple[_Header, list[Problem]]:
    """The row that names the most fields, under any delimiter or on any sheet."""
    best, failure = [], None
    for sheet in sheets:
        candidates = []
        try:
            for line, cells in islice(sheet.rows(), _MOST_TITLE_LINES):
                texts = [str(cell) for cell in cells[: MOST_COLUMNS + 1]]
                named = {found.field for text in texts if (found := headings.column(text))}
                candidates.append(_Header(sheet, line, texts, len(named)))
        except SpillcastError as error:  # under the wrong delimiter, quotation marks make no sense
            failure = failure or error
        best += sorted(candidates, key=lambda header: -header.fields_found)[:1]
    best = sorted((found for found in best if found.fields_found), key=lambda h: -h.fields_found)
    if not best:
        needed = ", ".join(item.name for item in fields if item.required) or fields[0].name
        message = f"No header was found in the first {_MOST_TITLE_LINES} lines. Expected columns "
        raise failure or refusal(None, "no_header", f"{message}such as: {needed}.")
    header = best[0]
    others = [found for found in best[1:] if found.sheet.title is not None]
    if not others:
        return header, []
    first, second = quoted(header.sheet.title), quoted(others[0].sheet.title)
    if others[0].fields_found == header.fields_found:
        message = f"The sheets {first} and {second} both hold such a table. Send one at a time."
        raise refusal(None, "several_sheets", message)
    message = f"Only the sheet {first} was read, though {second} has some of the same columns."
    return header, [Problem(field=None, code="several_sheets", message=message)]


def _body(header: _Header) -> tuple[list[int], list[Sequence[Any]]]:
    lines, rows, cell_count, characters = [], [], 0, 0
    source: Rows = header.sheet.rows()
    for line, cells in source:
        cell_count += len(cells)
        if len(cells) > MOST_COLUMNS or cell_count > MOST_CELLS:
            raise too_many_cells()
        if line <= header.line:
            continue
        text = "".join(cells if header.sheet.delimiter else map(str, cells))
        # A workbook stores a repeated text once, so its size does not bound this.
        characters += len(text)
        if characters > MOST_BYTES:
            raise too_many_bytes("The text in the workbook")
        if text.strip():
            lines.append(line)
            rows.append(cells)
            if len(rows) > MOST_ROWS:
                raise too_many_rows()
    if header.sheet.delimiter is None:
        # A workbook's cells cannot shift; it only leaves out those at the end that are empty.
        width = max(map(len, [header.headings, *rows]))
        if width * len(rows) > MOST_CELLS:
            raise too_many_cells()
        for row in (header.headings, *rows):
            row.extend([""] * (width - len(row)))  # type: ignore[attr-defined]
    return lines, rows


def _take_unit_row(table: Table) -> None:
    """Units on a row of their own under the header apply as if they stood in it."""
    if not table.rows or len(table.rows[0]) != len(table.headings):
        return
    stated = {
        at: (column.field, text)
        for at, column in table.columns.items()
        if isinstance(column.field, Quantity) and (text := str(table.rows[0][at]).strip(" ()[]-"))
    }
    # Doubt counts as units: were they taken for data, every other row would be misread.
    numbers = [text for _, text in stated.values() if _NUMBER_START.match(text)]
    units = [text for item, text in stated.values() if text not in numbers and is_unit(text, item)]
    if not units or len(units) < len(numbers):
        return
    for at, (quantity, text) in stated.items():
        if text != table.columns[at].unit:
            if table.columns[at].unit:
                message = f"The column {quoted(table.headings[at])} has {quoted(text)} under it."
                raise refusal(quantity.name, "conflicting_units", f"{message} Keep one unit.")
            table.headings[at] += f" ({text})"
            table.columns[at] = Column(quantity, text)
    del table.rows[0], table.lines[0]


def _check_columns(table: Table, fields: Iterable[Field], headings: Headings) -> None:
    problems: list[Problem] = []
    seen: dict[str, str] = {}
    for at, column in table.columns.items():
        name, heading = column.field.name, table.headings[at]
        if name in seen:
            message = f"The columns {quoted(seen[name])} and {quoted(heading)} both give it."
            problems.append(Problem(field=name, code="repeated", message=f"{message} Keep one."))
        seen[name] = heading
        try:
            check_unit(heading, column)
        except SpillcastError as error:
            problems += error.problems

    meant = {headings.resembled(heading): heading for heading in table.unused.values()}
    for item in fields:
        if item.name in seen:
            continue
        hint = f" Was {quoted(meant[item.name])} meant to be it?" if item.name in meant else ""
        if item.required:
            message = f"The table has no such column, and it is required.{hint}"
            problems.append(Problem(field=item.name, code="missing_column", message=message))
        elif hint:
            message = f"The table has no such column.{hint} That column was not used."
            table.warnings.append(Problem(field=item.name, code="unused_column", message=message))
    if problems:
        raise SpillcastError(problems)
