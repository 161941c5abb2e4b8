"""Which field a column holds, and in which unit."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from service.domain.fields import Field, Quantity, folded
from service.domain.problems import SpillcastError, nearest, quoted, refusal
from service.domain.units import DEGREE, FRACTION, GRADIENT, conversion

_LONGEST_HEADING = 100
_UNIT_SUFFIX = re.compile(
    r"_(?:kg_m3|g_cm3|mg_l|m_day|m_s|per_m|m[23]?|c|cst|days|min|ppt|rpm|um|kg)$"
)
_BRACKETED = re.compile(r"([^(\[]+)[(\[](.*)[)\]]\W*")
_BEFORE_UNIT = re.compile(r"[\s_,/]+(?:in[\s_]+)?")


class Column(NamedTuple):
    field: Field
    # None when the heading does not say, so that each cell must.
    unit: str | None = ""


class Headings:
    def __init__(self, fields: Sequence[Field]) -> None:
        self._exact = {folded(item.name): item for item in fields}
        self._stems = {
            folded(stem): item
            for item in fields
            for stem in (*item.headings, item.title, _UNIT_SUFFIX.sub("", item.name))
        }
        self.column = lru_cache(maxsize=None)(self._column)

    def resembled(self, heading: str) -> str | None:
        """The field that an unused column was probably meant to be."""
        known = self._stems | self._exact
        close = nearest(folded(re.split(r"[(\[]", heading)[0]), known, cutoff=0.8)
        return known[close].name if close else None

    def _column(self, heading: str) -> Column | None:
        if len(heading) > _LONGEST_HEADING:
            return None
        heading = unicodedata.normalize("NFKC", heading)
        if bracketed := _BRACKETED.fullmatch(heading.strip()):
            name, unit = folded(bracketed[1]), bracketed[2].strip()
            if name in self._stems:
                return Column(self._stems[name], unit.removeprefix("in "))
            named = self._column(bracketed[1])
            return named and Column(named.field, unit)
        word = folded(heading)
        if word in self._exact and "%" not in heading:
            return Column(self._exact[word])
        for split in _BEFORE_UNIT.finditer(heading):
            found = self._stems.get(folded(heading[: split.start()]))
            rest = heading[split.end() :]
            for unit in (rest, rest.replace("_per_", "/").replace("_", "/")):
                if isinstance(found, Quantity) and unit.strip() and is_unit(unit, found):
                    return Column(found, unit)
        if found := self._stems.get(word):
            if heading.rstrip().endswith("%"):
                return Column(found, "%")
            plain = not isinstance(found, Quantity) or found.unit in (FRACTION, GRADIENT, DEGREE)
            return Column(found, "" if plain else None)
        return None


def is_unit(spelling: str, quantity: Quantity) -> bool:
    """Also true of "tons" and "bbl/day", which are refused later with their reason."""
    try:
        conversion(spelling, quantity.unit)
    except SpillcastError as error:
        return error.problems[0]["code"] != "unknown_unit"
    return True


def check_unit(heading: str, column: Column) -> None:
    """Refuse a unit that is unknown, or that contradicts the one in the field's own name."""
    quantity = column.field
    if not isinstance(quantity, Quantity) or not column.unit:
        return
    try:
        forward = conversion(column.unit, quantity.unit).forward
    except SpillcastError as error:
        (problem,) = error.problems
        message = f"In the column {quoted(heading)}: {problem['message']}"
        raise refusal(quantity.name, problem["code"], message) from None
    names_unit = _UNIT_SUFFIX.search(quantity.name)
    stated = folded(re.split(r"[(\[]", heading)[0])
    if names_unit and stated == folded(quantity.name) and abs(forward(7.0) - 7) > 1e-9:
        message = (
            f"The column {quoted(heading)} is marked as both {quantity.unit.symbol} and "
            f"{column.unit}. Head it '{quantity.title} ({column.unit})' or '{quantity.name}'."
        )
        raise refusal(quantity.name, "conflicting_units", message)
