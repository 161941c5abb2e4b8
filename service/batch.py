"""A whole table through the predictor, a chunk at a time."""

from collections.abc import Callable, Iterator
from typing import BinaryIO

from service.domain.model import Model
from service.domain.options import Options
from service.limits import WorkMeter, checked_work
from service.predictor import Result, answer
from service.tables.table import Table
from service.tables.writer import WRITERS

# Large enough to hide NumPy's cost per call, and small enough to stay in the processor's cache.
_ROWS_AT_ONCE = 1000
_PREDICTIONS_AT_ONCE = 100_000


def write_results(
    file: BinaryIO,
    file_format: str,
    table: Table,
    model: Model,
    options: Options,
    on_chunk: Callable[[list[Result]], None] = lambda results: None,
) -> None:
    per_row = checked_work(len(table), model, options) // max(len(table), 1)
    step = max(1, min(_ROWS_AT_ONCE, _PREDICTIONS_AT_ONCE // max(per_row, 1)))
    meter = WorkMeter()

    def chunks() -> Iterator[list[Result]]:
        for start in range(0, len(table), step):
            results = answer(table.records(start, start + step), model, options, meter=meter)
            for row, result in enumerate(results, start):
                if "errors" in result:
                    result["row"] = row + 1
                    if table.lines:
                        result["line"] = table.lines[row]
                elif table.warnings:
                    result["warnings"] += table.warnings
            on_chunk(results)
            yield results

    WRITERS[file_format](file, table, model, chunks())
