"""From the bytes of a CSV file or a workbook to numbered rows of cells."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import charset_normalizer

from service.domain.problems import SpillcastError, refusal
from service.limits import MOST_BYTES, MOST_CELLS, too_many_bytes, too_many_cells, too_many_rows

Rows = Iterator[tuple[int, Sequence[Any]]]

ZIP_SIGNATURE = b"PK\x03\x04"
_OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"
_DELIMITERS = ",;\t|"
_ROWS_IN_A_SHEET = 1_048_576
_MOST_SHEETS = 50
_MOST_TAGS_IN_A_ROW = 500_000
_LONGEST_FORMULA = 9000
_ROW_OR_TEXT_END = re.compile(rb"</(?:\w+:)?(?:row|si)>")
_UNREAD_PART = re.compile(r"^xl/(?:calcChain|pivotCache|charts|drawings)")
_UNCALCULATED_FORMULA = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


@dataclass(frozen=True)
class Sheet:
    """One way to read a file: a worksheet, or the text split at one delimiter."""

    rows: Callable[[], Rows]
    title: str | None = None
    delimiter: str | None = None
    # Whether a CSV reply needs a byte-order mark for the sender's spreadsheet to read it as UTF-8.
    wants_bom: bool = True


def sheets_of(content: bytes) -> list[Sheet]:
    if content.startswith(ZIP_SIGNATURE):
        return _worksheets(content)
    if content.startswith(_OLD_EXCEL_SIGNATURE):
        raise _unreadable("This is an old .xls or a password-protected workbook.")
    decoded = charset_normalizer.from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=10,
        preemptive_behaviour=False,
    ).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise _unreadable("This is not text in UTF-8, UTF-16 or Windows-1252, nor a workbook.")
    if max(text.count("\n"), text.count("\r")) > _ROWS_IN_A_SHEET:
        raise too_many_rows()
    if max(map(text.count, _DELIMITERS)) > MOST_CELLS:
        raise too_many_cells()
    wants_bom = decoded.bom or decoded.encoding not in ("utf_8", "ascii")
    return [
        Sheet(partial(_delimited_rows, text, mark), delimiter=mark, wants_bom=wants_bom)
        for mark in _DELIMITERS
    ]


def _unreadable(cause: str) -> SpillcastError:
    return refusal(None, "unreadable_file", f"{cause} Save it as UTF-8 CSV or as xlsx.", 400)


def _delimited_rows(text: str, delimiter: str) -> Rows:
    lines = (match[0] for match in re.finditer(r"[^\r\n]+(?:\r\n?|\n|$)|\r\n?|\n", text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        message = f"Line {line} cannot be split into cells ({error}). Check its quotation marks."
        raise refusal(None, "bad_csv", message, 400) from error


def _worksheets(content: bytes) -> list[Sheet]:
    import openpyxl  # a tenth of a second that most processes never need

    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it skips
            book = openpyxl.load_workbook(_unpacked(content), read_only=True, data_only=True)
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    except SpillcastError:
        raise
    except Exception as error:  # a damaged workbook can fail anywhere in the zip or XML readers
        raise _unreadable("This is not an xlsx workbook, or it is damaged.") from error
    if len(visible) > _MOST_SHEETS:
        raise refusal(None, "too_many_sheets", f"There are over {_MOST_SHEETS} sheets.", 413)
    return [Sheet(partial(_worksheet_rows, sheet), title=sheet.title) for sheet in visible]


def _unpacked(content: bytes) -> io.BytesIO:
    """The workbook without compression. No part is read past the size that it declares."""
    plain = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as packed, zipfile.ZipFile(plain, "w") as copy:
        if sum(part.file_size for part in packed.infolist()) > MOST_BYTES:
            raise too_many_bytes("The workbook, once unpacked,")
        for part in packed.infolist():
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile  # the other methods unpack without a bound
            with packed.open(part) as file:
                xml = file.read(part.file_size)
            if part.filename.endswith((".xml", ".rels")) and not _UNREAD_PART.search(part.filename):
                _check_part(xml)
            copy.writestr(part.filename, xml)
    return plain


def _check_part(xml: bytes) -> None:
    # The XML reader holds a whole row in memory, at many times its size in the file.
    if any(piece.count(b"<") > _MOST_TAGS_IN_A_ROW for piece in _ROW_OR_TEXT_END.split(xml)):
        raise too_many_cells()
    for formula in _UNCALCULATED_FORMULA.finditer(xml):
        cell = xml.rfind(b"<c ", max(0, formula.start() - _LONGEST_FORMULA), formula.start())
        # A formula whose result is empty text is marked as such, and has been calculated.
        if cell < 0 or b't="str"' not in xml[cell : formula.start()]:
            message = "The workbook has formulas with no saved result. Open and save it."
            raise refusal(None, "uncalculated_formula", message)


def _worksheet_rows(sheet: Any) -> Rows:
    sheet.reset_dimensions()  # some programs write a wrong size, which would cut rows off
    try:
        for line, cells in enumerate(islice(sheet.iter_rows(), _ROWS_IN_A_SHEET), start=1):
            yield line, [_as_displayed(cell) for cell in cells]
    except Exception as error:  # as above
        raise _unreadable("A sheet of this workbook is damaged.") from error


def _as_displayed(cell: Any) -> Any:
    """A cell's value, or its text where the format carries meaning: 12% or 007."""
    value = cell.value
    if type(value) in (int, float) and (layout := cell.number_format) != "General":
        if re.search(r"[0#] ?%", layout):
            return f"{value * 100:.12g}%"
        if type(value) is int and re.fullmatch("00+", layout):
            return str(value).zfill(len(layout))
    if type(value) is int and abs(value) >= 2**63:  # more than JSON writers take
        return str(value)
    return "" if value is None else value
