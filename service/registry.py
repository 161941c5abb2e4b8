"""The models that one process has loaded, kept in step with the store."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from model_store.errors import JoblibNotAllowedError, NotInStoreError, StoreError
from model_store.manifest import Card
from model_store.runtime import Runner
from model_store.store import Reference, Store
from service.domain.model import Model
from service.domain.problems import quoted, refusal, suggestion
from service.domain.task import Task
from service.domain.tasks import TASKS

_MOST_LOADED = 16
# A catalogue of a thousand oils costs about a hundred times what the shipped one does.
_OUTPUTS_IN_ONE_PREDICTION = 8


def model_from(card: Card, version: int, run: Runner) -> Model:
    shared = ("task", "name", "training_data", "description", "features", "outputs", "ranges")
    described = {name: getattr(card, name) for name in shared}
    cost = max(1, len(card.outputs) // _OUTPUTS_IN_ONE_PREDICTION)
    return Model(**described, cost=cost, calibration=card.calibration, version=version, run=run)


@contextmanager
def store_refusals(hidden: str = "") -> Iterator[None]:
    """The store's errors in the shape of all others, less a path that callers need not see."""
    try:
        yield
    except StoreError as error:
        code, status = {
            NotInStoreError: ("unknown_model", 404),
            JoblibNotAllowedError: ("joblib_not_allowed", 403),
        }.get(type(error), ("unusable_model", 503))
        message = str(error).replace(hidden, "<store>") if hidden else str(error)
        raise refusal("model", code, message, status) from error


class Registry:
    def __init__(self, store: Store, allow_joblib: bool = False) -> None:
        self.store = store
        self.allow_joblib = allow_joblib
        self._defaults: dict[str, Model] = {}
        self._resolved: dict[tuple[str, str | None, int | None], Model] = {}
        self._loading = threading.Lock()
        self._load = lru_cache(_MOST_LOADED)(self._read)

    def ready(self, task: Task, name: str | None, version: int | None) -> Model | None:
        """The model, if it can be had without touching the disk."""
        if name is None and version is None:
            return self._defaults.get(task.name)
        return self._resolved.get((task.name, name, version))

    def get(self, task: Task, name: str | None = None, version: int | None = None) -> Model:
        """With no version: the default one if `name` is the default model, else the newest."""
        if name is None and version is None:
            return self._defaults.get(task.name) or self.follow_default(task)
        model = self._resolved[task.name, name, version] = self._resolve(task, name, version)
        return model

    def follow_default(self, task: Task) -> Model:
        """Switch to the store's default. If that fails to load, the old one stays."""
        reference = self.store.default(task.name)
        current = self._defaults.get(task.name)
        if current is None or (current.name, current.version) != reference[1:]:
            current = self._defaults[task.name] = self._loaded(reference)
        return current

    def refresh(self) -> list[StoreError]:
        """Catch up with promotions, rollbacks and new versions. Returns what could not load."""
        errors = []
        for task in TASKS.values():
            try:
                self.follow_default(task)
            except StoreError as error:
                errors.append(error)
        self._resolved = {}
        return errors

    def _resolve(self, task: Task, name: str | None, version: int | None) -> Model:
        for model in task.builtin_models:
            if model.name == name:
                if version not in (None, model.version):
                    raise NotInStoreError(f"{task.name} {name} has only version {model.version}.")
                return model
        default = self._defaults.get(task.name) or self.store.default(task.name)
        name = default.name if name is None else name
        if version is None and name == default.name:
            version = default.version
        names = {found.name for found in self.store.references(task.name)}
        names.update(model.name for model in task.builtin_models)
        if name not in names:
            listed = f"{task.name} has no model {quoted(name)}. It has: {', '.join(sorted(names))}."
            raise NotInStoreError(listed + suggestion(name, names))
        return self._loaded(self.store.find(task.name, name, version))

    def _loaded(self, reference: Reference) -> Model:
        # Requests that arrive together for a model would otherwise each load a copy.
        with self._loading:
            return self._load(reference)

    def _read(self, reference: Reference) -> Model:
        manifest, run = self.store.load(reference, self.allow_joblib)
        return model_from(manifest, manifest.version, run)
