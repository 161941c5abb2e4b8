"""Keeps long work off the event loop: short jobs in threads, long ones in other processes.

A thread would not do for long jobs. Parsing 50 MB holds the interpreter's lock past any probe's
patience, and the memory would stay with the server afterwards.
"""

import asyncio
import gc
import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from model_store.store import Store
from service.api.logs import logger
from service.domain.model import Model
from service.domain.problems import refusal
from service.domain.tasks import TASKS
from service.registry import Registry, store_refusals

Outcome = TypeVar("Outcome")

_THREADS = _PROCESSES = 2
_IDLE_SECONDS = 30


class Offloader:
    """Runs `job(model, *arguments)`. For a process, job and arguments must pickle."""

    def __init__(self, registry: Registry) -> None:
        self._store = (registry.store.root, registry.allow_joblib)
        self._threads = ThreadPoolExecutor(_THREADS, "spillcast-short-job")
        self._pool: ProcessPoolExecutor | None = None
        self._running = 0
        self._idle_timer: asyncio.TimerHandle | None = None

    async def run(
        self, is_long: bool, job: Callable[..., Outcome], model: Model, *arguments: Any
    ) -> Outcome:
        loop = asyncio.get_running_loop()
        if not is_long:
            return await loop.run_in_executor(self._threads, job, model, *arguments)
        if self._idle_timer:
            self._idle_timer.cancel()
        pool = self._pool = self._pool or ProcessPoolExecutor(
            _PROCESSES, multiprocessing.get_context("spawn"), _prepare_process
        )
        self._running += 1
        try:
            named = (model.task, model.name, model.version)
            return await loop.run_in_executor(pool, _with_model, self._store, named, job, arguments)
        except BrokenProcessPool as error:
            logger.error("A batch process died, perhaps for lack of memory.")
            if self._pool is pool:
                self._release_pool()
            message = "The process doing this work was ended. Try again, or send less at a time."
            raise refusal(None, "worker_lost", message, 503) from error
        finally:
            self._running -= 1
            if not self._running:
                self._idle_timer = loop.call_later(_IDLE_SECONDS, self._release_pool)

    def close(self) -> None:
        self._threads.shutdown()
        self._release_pool(wait=True)

    def _release_pool(self, wait: bool = False) -> None:
        if self._pool:
            self._pool.shutdown(wait=wait)
        self._pool = None


def relax_collector() -> None:
    """What exists by now lives for good, and answers are many objects with few cycles."""
    gc.freeze()
    gc.set_threshold(50_000)


def _prepare_process() -> None:
    relax_collector()
    if os.name == "posix":
        os.setsid()  # Ctrl-C is for the server, which lets the work in flight finish
        os.nice(10)  # single requests and probes come first
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@cache
def _registry(root: Path, allow_joblib: bool) -> Registry:
    return Registry(Store(root), allow_joblib)


def _with_model(
    store: tuple[Path, bool],
    named: tuple[str, str, int],
    job: Callable[..., Outcome],
    arguments: tuple[Any, ...],
) -> Outcome:
    task, name, version = named
    with store_refusals(hidden=str(store[0])):
        model = _registry(*store).get(TASKS[task], name, version)
    return job(model, *arguments)
