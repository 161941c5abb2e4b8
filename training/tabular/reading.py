"""From a user's file to the rows to learn from, with an account of everything left out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from service.domain.columns import Columns, take
from service.domain.fields import Choice, Field, Quantity, Text
from service.domain.form import Form, Intake
from service.domain.measured.encoding import Input
from service.domain.measured.table_task import TableTask
from service.domain.problems import (
    Finding,
    Problem,
    SpillcastError,
    quoted,
    refusal,
    sentences,
    suggestion,
)
from service.tables.reader import file_content, read_table
from service.tables.table import Table
from training.tabular.folds import study_folds
from training.tabular.sample import Rows, Sample, input_of

FEWEST_ROWS = 20
MOST_ROWS = 5000
FEWEST_OF_A_CLASS = 3
MOST_CLASSES = 50
# An input with more gaps than this is left out, since it would cost too many rows.
MOST_GAPS = 0.2

STUDY = Text(
    name="study",
    title="Study",
    description="Rows with the same study are held out together.",
    headings=("Study ID", "Study name"),
)


@dataclass(frozen=True)
class Reading:
    path: Path
    row_count: int
    sample: Sample
    # Stated in the table, but not learned from.
    other_inputs: tuple[Input, ...]
    # The line and the reason.
    set_aside: list[tuple[int, str]]
    notes: list[str]

    def obstacle(self) -> SpillcastError | None:
        """Why nothing can be learned from this table, if that is so."""
        sample, target = self.sample, self.sample.target_name
        if len(sample) < FEWEST_ROWS:
            message = (
                f"Only {len(sample)} of the table's {self.row_count} rows can be used, and a score "
                f"needs at least {FEWEST_ROWS}. "
            )
            if not self.set_aside:
                return refusal(None, "too_few_rows", message + "Add rows, or pool several studies.")
            line, reason = self.set_aside[0]
            message += f"Add rows, or mend the {len(self.set_aside)} set aside. Line {line}: "
            return refusal(None, "too_few_rows", message + reason)
        if np.ptp(sample.target) == 0:
            message = "It is the same in every usable row. Add rows with other values of it."
            return refusal(target, "constant_target", message)
        if len(sample.classes) > MOST_CLASSES:
            message = (
                f"It has {len(sample.classes)} classes. Merge them into {MOST_CLASSES} or fewer."
            )
            return refusal(target, "too_many_classes", message)
        if not sample.inputs:
            message = "No input varies from row to row. Add rows measured under other conditions."
            return refusal(None, "constant_inputs", message)
        return None


def read(task: TableTask, path: Path, ignored: Sequence[str] = ()) -> Reading:
    table = _table(task, path, ignored)
    optional = [replace(item, required=False) for item in (*task.fields, task.target, STUDY)]
    intake = Form(optional, task.density_of).read(table.records())
    notes = [sentences([warning]) for warning in table.warnings]
    if unused := [quoted(heading) for heading in table.unused.values() if heading.strip()]:
        notes.append(
            f"Columns that are no input of {task.name} were not used: {', '.join(unused)}."
        )
    interpreted = Counter(sentences([each]) for row in intake.warnings.values() for each in row)
    notes += [f"{text} (Rows: {count}.)" for text, count in interpreted.most_common(10)]

    columns = task.stated({item.name: intake.given[item.name] for item in task.fields})
    needed = [*_inputs_worth_rows(task, columns, intake, ignored, notes), *task.ceiling_inputs]
    labels = {
        item.name: _one_spelling(item.name, intake.given[item.name], notes)
        for item in (task.target, STUDY)
        if not item.numeric and item.name not in ignored and any(intake.given[item.name])
    }
    target = labels.get(task.target.name, intake.given[task.target.name])
    wanted = {name: columns[name] for name in needed} | {task.target.name: target} | labels
    intake.refuse(task.impossible(columns, target))
    reasons = _reasons(task, wanted, intake)
    if not task.target.numeric:
        reasons |= _rare_classes(task.target.name, target, reasons)

    kept = np.array([row for row in range(len(table)) if row not in reasons], dtype=np.intp)
    lines = np.array(table.lines or range(1, len(table) + 1), dtype=np.intp)
    columns = take(columns, kept)
    inputs, other_inputs = _encodings(task, columns, needed, ignored, notes)
    classes: list[str] = []
    target = target[kept]
    if not task.target.numeric:
        names, target = np.unique(target.astype(str), return_inverse=True)
        classes = names.tolist()
    sample = Sample(
        columns=columns,
        inputs=inputs,
        target_name=task.target.name,
        target=target,
        lines=lines[kept],
        classes=tuple(classes),
        studies=_studies(labels.get(STUDY.name), kept),
        floor=task.target.minimum if isinstance(task.target, Quantity) else 0.0,
        ceiling_of=task.ceiling,
        scales=task.scales,
    )
    notes += _study_notes(sample)
    set_aside = [(int(lines[row]), reason) for row, reason in sorted(reasons.items())]
    return Reading(path, len(table), sample, other_inputs, set_aside, notes)


def _table(task: TableTask, path: Path, ignored: Sequence[str]) -> Table:
    ignorable = [item.name for item in (*task.learnable(), STUDY)]
    for name in set(ignored).difference(ignorable):
        hint = suggestion(name, ignorable) or f" They are: {', '.join(ignorable)}."
        raise refusal("--ignore", "unknown_field", f"{quoted(name)} is no input.{hint}")
    fields = [
        replace(item, required=False) if item.name in ignored else item for item in task.fields
    ]
    target = replace(task.target, required=True)
    try:
        table = read_table(file_content(path), [*fields, target, STUDY])
    except SpillcastError as error:
        raise SpillcastError([_advised(each, target) for each in error.problems]) from None
    if len(table) > MOST_ROWS:
        message = f"The table has {len(table):,} rows. Train on a sample of up to {MOST_ROWS:,}."
        raise refusal(None, "too_many_rows", message)
    return table


def _advised(problem: Problem, target: Field) -> Problem:
    if problem["code"] != "missing_column":
        return problem
    advice = f"Add it, or pass --ignore {problem['field']} to do without."
    if problem["field"] == target.name:
        advice = f"It is what the model learns. Head a column '{target.name}': {target.description}"
    return {**problem, "message": f"{problem['message']} {advice}"}


def _inputs_worth_rows(
    task: TableTask, columns: Columns, intake: Intake, ignored: Sequence[str], notes: list[str]
) -> list[str]:
    """The inputs for which a row with a gap is set aside."""
    refused = Counter(
        task.stand_ins.get(name, name)
        for problems in intake.errors.values()
        for name in {problem["field"] for problem in problems}
        if name
    )
    needed = []
    for name in (item.name for item in task.learnable() if item.name not in ignored):
        values = columns[name][~np.isnan(columns[name])]
        row_count = len(columns[name]) - len(intake.unreadable)
        gaps = row_count - len(values) - refused[name]
        if not len(values) + refused[name]:
            continue
        if gaps > MOST_GAPS * row_count:
            notes.append(
                f"{name} is empty in {gaps} of {row_count} rows, so it is left out and costs no "
                "row. To learn from it, fill it in or delete the rows that lack it."
            )
        elif refused[name] >= len(values) or np.ptp(values) > 0:
            needed.append(name)
    return needed


def _one_spelling(name: str, texts: NDArray[Any], notes: list[str]) -> NDArray[Any]:
    """Labels that differ only in letter case or spacing take their commonest spelling."""
    usual: dict[str, str] = {}
    spelling = {}
    for text, _ in Counter(filter(None, texts)).most_common():
        spelling[text] = usual.setdefault("".join(text.casefold().split()), text)
        if spelling[text] != text:
            notes.append(f"{name}: {quoted(text)} was taken as {quoted(spelling[text])}.")
    return np.array([spelling.get(text) for text in texts], dtype=object)


def _reasons(task: TableTask, wanted: Columns, intake: Intake) -> dict[int, str]:
    """Why rows are set aside. A fault in a column that is not used is no reason."""
    for name, column in wanted.items():
        empty = np.isnan(column) if column.dtype == float else ~column.astype(bool)
        stand_ins = task.stand_ins_for(name)
        optional = name not in (task.target.name, *task.ceiling_inputs)
        advice = f"Fill it in, or pass --ignore {name}." if optional else "Fill it in."
        intake.refuse([Finding(empty, name, "missing", f"It is empty. {advice}", stand_ins)])

    def matters(row: int, problem: Problem) -> bool:
        name = problem["field"] or ""
        if name in task.stand_ins:
            meant = wanted.get(task.stand_ins[name])
            return meant is not None and bool(np.isnan(meant[row]))
        return name in wanted or row in intake.unreadable

    reasons = {
        row: sentences(problem for problem in problems if matters(row, problem))
        for row, problems in intake.errors.items()
    }
    return {row: reason for row, reason in reasons.items() if reason}


def _rare_classes(name: str, labels: NDArray[Any], reasons: dict[int, str]) -> dict[int, str]:
    usable = {row: label for row, label in enumerate(labels) if row not in reasons}
    counts = Counter(usable.values())
    common = [label for label, count in counts.items() if count >= FEWEST_OF_A_CLASS]
    return {
        row: f"{name}: {quoted(label)} has only {counts[label]} of the {FEWEST_OF_A_CLASS} usable "
        "rows that it takes to learn and score a class, so the model will not know it. Add rows, "
        f"or merge it with another.{suggestion(label, common[:MOST_CLASSES])}"
        for row, label in usable.items()
        if counts[label] < FEWEST_OF_A_CLASS
    }


def _encodings(
    task: TableTask, columns: Columns, needed: list[str], ignored: Sequence[str], notes: list[str]
) -> tuple[tuple[Input, ...], tuple[Input, ...]]:
    """The inputs to learn from, and the others that the table states."""
    learned: list[Input] = []
    others: list[Input] = []
    for declared in task.learnable():
        name = declared.name
        if name in ignored or np.isnan(columns[name]).all():
            continue
        item = input_of(
            name, columns[name], declared.options if isinstance(declared, Choice) else ()
        )
        varies = item.lowest < item.highest
        (learned if varies and name in needed else others).append(item)
        if not varies:
            notes.append(
                f"{name} is constant ({declared.shown(item.lowest)}), so it is left out, and "
                "replies warn of other values. To learn its effect, add rows where it differs."
            )
    return tuple(learned), tuple(others)


def _studies(labels: NDArray[Any] | None, kept: Rows) -> NDArray[np.str_] | None:
    return None if labels is None or len(set(labels[kept])) < 2 else labels[kept].astype(str)


def _study_notes(sample: Sample) -> list[str]:
    if sample.studies is None:
        return [
            "The rows count as one study, so scores say nothing of other laboratories or sites. "
            "If they come from several, name each row's in a column headed 'study'."
        ]
    if not study_folds(sample):
        return [
            "Leaving out the largest study leaves too few rows to train on, so rows are shuffled "
            "and the scores say nothing of a new study. Add rows from other studies."
        ]
    return [
        f"{quoted(label)} is in one study only, so it cannot be recognised with that study left "
        "out. Add rows of it from another."
        for at, label in enumerate(sample.classes)
        if len(set(sample.studies[sample.target == at])) == 1
    ]
