"""`spillcast-train`. The training libraries load only once a command needs them."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Annotated, Literal

import typer

from model_store.manifest import NAME_PATTERN, TrainingData
from model_store.store import Store
from service.domain.problems import refusal
from service.domain.tasks import TASKS, task_named
from service.terminal import StoreOption, command_line, plain_errors
from training.job import Job, Selection, TableChoices, Trained
from training.progress import say

app = command_line("Train, score and publish Spillcast's models.")

Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Same seed, same model.")]
Quick = Annotated[bool, typer.Option("--quick", help="A small, rough run, to try things out.")]
Data = Annotated[
    Path | None,
    typer.Option(exists=True, dir_okay=False, help="Your own table, as CSV, xlsx or JSON."),
]
Ignore = Annotated[
    list[str] | None,
    typer.Option(metavar="INPUT", help="Leave out this input of the table, or `study`."),
]
Library = Annotated[
    Path | None, typer.Option(exists=True, help="oil-id: NOAA's library of oil records.")
]
Promote = Annotated[bool, typer.Option("--promote", help="Make the new model the default.")]
Format = Annotated[
    Literal["onnx", "joblib"] | None,
    typer.Option("--format", help="By default ONNX, or joblib where that does not convert."),
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to spread the work over.")
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", dir_okay=False, help="The HTML report to write.")
]


@contextmanager
def _session(cluster: str | None = None) -> Iterator[None]:
    with plain_errors():
        for library, extra in (("skl2onnx", "train"), ("distributed", cluster and "cluster")):
            if extra and not find_spec(library):
                message = f"This needs the '{extra}' extra. In a clone: pip install '.[{extra}]'"
                raise refusal(None, "not_installed", message)
        from training.workers import workers

        with workers(cluster):
            yield


def _part_of(task: str, module: str) -> ModuleType:
    return import_module(f"training.{task_named(task).name.replace('-', '_')}.{module}")


def _report_path(output: Path | None, usual: str, table: Path | None) -> Path:
    """Checked before the work, so that none of it is lost."""
    path = output or Path(usual)
    if table and path.exists() and path.samefile(table):
        raise refusal("--output", "is_input", "This is the table itself. Name another file.")
    if path.is_dir() or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        message = f"{path} cannot be written. Name a file in a folder that you can write to."
        raise refusal("--output", "not_writable", message)
    return path


def _publish(task: str, models: Iterable[Trained], job: Job, promote: bool) -> None:
    from training.publishing import publish

    store = Store(job.store)
    references = [publish(trained, job, store) for trained in models]
    first = references[0]
    if promote:
        store.promote(first)
        say(f"{first} is now the default.")
    else:
        say(
            f"Ask for it with ?model={first.name}&version={first.version}, or make it the default: "
            f"spillcast models promote {task} {first.name} {first.version}"
        )


@app.command("all")
def train_all(
    file_format: Format = None,
    library: Library = None,
    store: StoreOption = None,
    promote: Promote = False,
    seed: Seed = 0,
    quick: Quick = False,
    cluster: Cluster = None,
) -> None:
    """Train and publish every model of every task."""
    job = Job(seed=seed, file_format=file_format, library=library, store=store, quick=quick)
    with _session(cluster):
        for task in TASKS:
            _publish(task, _part_of(task, "train").train(job), job, promote)


def _task_command(task: str) -> Callable[..., None]:
    def train_task(
        data: Data = None,
        algorithm: Annotated[str | None, typer.Option(help="Train only this one.")] = None,
        name: Annotated[str | None, typer.Option(help="The name to publish under.")] = None,
        file_format: Format = None,
        oils: Annotated[
            Path | None, typer.Option(exists=True, help="oil-id: ADIOS records or a table of oils.")
        ] = None,
        library: Library = None,
        store: StoreOption = None,
        promote: Promote = False,
        seed: Seed = 0,
        quick: Quick = False,
        cluster: Cluster = None,
        origin: Annotated[
            TrainingData, typer.Option(help="With --data: where its rows came from.")
        ] = "measured",
        ignore: Ignore = None,
        select: Annotated[
            Selection | None, typer.Option(help="With --data: search for the inputs that help.")
        ] = None,
        cascade: Annotated[
            bool, typer.Option("--cascade", help="With --data: try a cascade of two-way choices.")
        ] = False,
        fuzzy: Annotated[
            bool, typer.Option("--fuzzy", help="With --data: try predicting fuzzy memberships.")
        ] = False,
        simulated_rows: Annotated[
            int,
            typer.Option(
                min=0, max=5000, help="With --data: try adding this many to each training fold."
            ),
        ] = 0,
        output: Output = None,
    ) -> None:
        choices = TableChoices(
            origin=origin,
            ignored=tuple(ignore or ()),
            selection=select,
            cascade=cascade,
            fuzzy=fuzzy,
            simulated_rows=simulated_rows,
        )
        job = Job(
            data=data,
            seed=seed,
            algorithm=algorithm,
            name=name,
            file_format=file_format,
            oils=oils,
            library=library,
            store=store,
            quick=quick,
        )
        with _session(cluster):
            _check(task, job)
            if data:
                from training.tabular.commands import train

                report = _report_path(output, f"{task}-training.html", data)
                models = [train(task, data, job, choices, report, promote)]
            elif output or choices != TableChoices():
                raise refusal(
                    "--data", "missing", "Some of these options are for a table. Give one."
                )
            else:
                models = _part_of(task, "train").train(job)
            _publish(task, models, job, promote)

    return train_task


def _check(task: str, job: Job) -> None:
    """Refuse before the work, not after it."""
    if job.name is not None and not re.fullmatch(NAME_PATTERN, job.name):
        message = "Use up to 64 lower-case letters, digits, hyphens and underscores."
        raise refusal("--name", "bad_name", message)
    if job.name in [model.name for model in TASKS[task].builtin_models]:
        raise refusal("--name", "bad_name", f"'{job.name}' is a built-in model. Choose another.")
    if task != "oil-id" and (job.oils or job.library):
        raise refusal("--oils" if job.oils else "--library", "unused", "Only oil-id takes this.")
    if job.data and (job.oils or job.library):
        message = "This trains on samples, and --oils and --library on simulated runs. Give one."
        raise refusal("--data", "conflict", message)


for _task in TASKS.values():
    app.command(_task.name, help=f"Train and publish: {_task.summary}")(_task_command(_task.name))


@app.command()
def inspect(
    task: str,
    table: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    ignore: Ignore = None,
    output: Output = None,
) -> None:
    """Report on your own table before training: its faults, statistics, effects and rules."""
    with _session():
        from training.tabular import commands

        name = task_named(task).name
        report = _report_path(output, f"{name}-inspection.html", table)
        commands.inspect(name, table, tuple(ignore or ()), report)


@app.command()
def study(
    task: str,
    data: Data = None,
    library: Library = None,
    output: Output = None,
    seed: Seed = 0,
    quick: Quick = False,
    cluster: Cluster = None,
) -> None:
    """Repeat a task's paper, and compare its figures with ours in an HTML report."""
    with _session(cluster):
        job = Job(seed=seed, data=data, library=library, quick=quick)
        path = _report_path(output, f"{task_named(task).name}-study.html", data)
        _part_of(task, "study").study(job).save(path)
        say(f"Wrote {path}")
