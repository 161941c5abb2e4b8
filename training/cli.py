"""`spillcast-train`. The training libraries load only once a command needs them."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Annotated, Literal

import typer

from model_store.manifest import NAME_PATTERN
from model_store.store import Store
from service.domain.problems import refusal
from service.domain.tasks import TASKS, task_named
from service.terminal import StoreOption, command_line, plain_errors
from training.job import Job
from training.progress import say

app = command_line("Train, score and publish Spillcast's models.")

Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Same seed, same model.")]
Quick = Annotated[bool, typer.Option("--quick", help="A small, rough run, to try things out.")]
Data = Annotated[
    Path | None, typer.Option(exists=True, dir_okay=False, help="Your measured table.")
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


def _train(task: str, job: Job, promote: bool) -> None:
    from training.publishing import publish

    store = Store(job.store)
    references = [publish(trained, job, store) for trained in _part_of(task, "train").train(job)]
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
            _train(task, job, promote)


def _task_command(task: str) -> Callable[..., None]:
    def train_task(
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
    ) -> None:
        job = Job(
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
            _train(task, job, promote)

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


for _task in TASKS.values():
    app.command(_task.name, help=f"Train and publish: {_task.summary}")(_task_command(_task.name))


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
        path = output or Path(f"{task}-study.html")
        _part_of(task, "study").study(job).save(path)
        say(f"Wrote {path}")
