"""Records in, replies out. One request, a table and the command line all come through here."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np

from service.domain.columns import Cases, significant, take
from service.domain.fields import Quantity
from service.domain.model import Model
from service.domain.options import Options
from service.domain.perturbation import plan_for
from service.domain.problems import SpillcastError
from service.domain.task import Task
from service.domain.tasks import task_for
from service.domain.uncertainty import spread

Result = dict[str, Any]
# Enough for a position to ten metres.
_INPUT_DIGITS = 7


def parse_options(task: Task, pairs: Iterable[tuple[str, str]]) -> Options:
    options = task.options.parse(pairs)
    if options.uncertainty is not None:
        plan_for(task, options.uncertainty)
    return options


def answer(
    records: Sequence[Any], model: Model, options: Options, echo_inputs: bool = False
) -> list[Result]:
    """A reply for each record, or its `errors`. Either starts with the record's `id`, if any."""
    task = task_for(model)
    intake = task.form.read(records)
    intake.refuse(task.check(intake.given, model))
    results: list[Result] = [{} for _ in records]
    for row, identifier in intake.ids.items():
        results[row]["id"] = identifier

    given, valid = intake.given, np.ones(len(records), dtype=bool)
    for row, problems in intake.errors.items():
        if problems:
            results[row]["errors"], valid[row] = problems, False
    replies = list(compress(results, valid.tolist()))
    if replies:
        cases = task.cases(given if len(replies) == len(results) else take(given, valid))
        _fill(replies, task, cases, model, options, echo_inputs)
    for row, problems in intake.warnings.items():
        if "warnings" in results[row]:
            results[row]["warnings"][:0] = problems
    return results


def _fill(
    replies: list[Result],
    task: Task,
    cases: Cases,
    model: Model,
    options: Options,
    echo_inputs: bool,
) -> None:
    predicted = task.predict(cases, model)
    described = task.describe(cases, predicted, model, options)

    names = task.form.numeric
    used = np.array([cases.used[name] for name in names])
    present = ~np.isnan(used)
    assumed = present & np.isnan([cases.given[name] for name in names])
    models = described.answered_by or [model] * len(replies)
    parts = {"model": [each.identity for each in models]}
    if echo_inputs:
        parts["inputs"] = _inputs(task, cases, used, present)
    sections: dict[str, list[Any]] = {
        **parts,
        "assumed": [list(compress(names, flags)) for flags in assumed.T.tolist()],
        **described.sections,
        "warnings": [[] for _ in replies],
    }
    for finding in described.warnings:
        for row, problem in finding.by_row():
            sections["warnings"][row].append(problem)
    for name, values in sections.items():
        for reply, value in zip(replies, values, strict=True):
            reply[name] = value

    if options.uncertainty is None:
        return
    plan = plan_for(task, options.uncertainty)
    for row, reply in enumerate(replies):
        one = slice(row, row + 1)
        case = Cases(take(cases.given, one), take(cases.used, one))
        try:
            reply["uncertainty"] = spread(task, case, take(predicted, one), model, plan, options)
        except SpillcastError as error:
            for name in sections:
                del reply[name]
            reply["errors"] = error.problems


def _inputs(task: Task, cases: Cases, used: Any, present: Any) -> list[dict[str, Any]]:
    names = task.form.numeric
    rows = zip(significant(used, _INPUT_DIGITS).T.tolist(), present.T.tolist(), strict=True)
    echoes = [dict(compress(zip(names, row), flags)) for row, flags in rows]  # noqa: B905
    for declared in task.fields:
        if isinstance(declared, Quantity):
            continue
        name = declared.name
        for echo, value in zip(echoes, cases.used[name].tolist(), strict=True):
            if name in echo or (not declared.numeric and value is not None):
                echo[name] = declared.shown(value)
    return echoes
