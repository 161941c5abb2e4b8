"""What a task declares. Everything else, from validation to the web forms, follows from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
from pydantic import BaseModel

from service.domain.columns import Cases, Columns, Floats, or_else
from service.domain.fields import Field
from service.domain.form import Form
from service.domain.model import Model
from service.domain.options import Options
from service.domain.problems import Finding


@dataclass
class Answer:
    # Each part of the reply, "prediction" first, with one JSON value a row (see `objects`).
    sections: dict[str, list[Any]]
    warnings: list[Finding] = field(default_factory=list)
    # The model that answered each row, where that is not always the one asked.
    answered_by: list[Model] | None = None


class Task(ABC):
    """A batch goes through `check`, `complete`, `predict` and `describe`, in that order.

    Draws for `uncertainty` go through `constrain`, `complete` and `predict`.
    """

    name: str
    summary: str
    description: str
    fields: tuple[Field, ...]
    # Request bodies that run as they stand, by title. The first is the plainest.
    examples: Mapping[str, Mapping[str, Any]]
    # Documents the reply's own sections, `prediction` among them. It is never instantiated.
    sections: type[BaseModel]
    # Documents what `describe_spread` adds to the reply's `uncertainty`.
    spread_sections: type[BaseModel] | None = None
    # The columns of `predict` whose spread is reported, the one that matters most first.
    spread_outputs: tuple[str, ...]
    options: type[Options] = Options
    # Models that are code and not a stored file.
    builtin_models: tuple[Model, ...] = ()
    # Other forms of a single reply, by media type. They may raise SpillcastError.
    representations: Mapping[str, Callable[[dict[str, Any]], dict[str, Any]]] = MappingProxyType({})
    # How a list in the reply is put into one table cell, by its key, where JSON would be unwieldy.
    cell_formats: Mapping[str, Callable[[Any], str]] = MappingProxyType({})

    @cached_property
    def form(self) -> Form:
        return Form(self.fields, self.density_of)

    @cached_property
    def _fills(self) -> tuple[list[str], Floats]:
        fills = {item.name: item.fill for item in self.fields if item.fill is not None}
        return list(fills), np.array(list(fills.values()))[:, None]

    def density_of(self, name: str, given: Columns) -> Floats:
        """The density in kg/m³ that input `name` stands for, to convert masses and viscosities."""
        return given[name]

    def check(self, given: Columns, model: Model) -> list[Finding]:
        """Errors that take more than one field to see. A value already refused is NaN here."""
        return []

    def complete(self, given: Columns) -> Columns:
        """Every value used, leaving `given` untouched. This fills in the fixed defaults.

        A field that is NaN in `given` and not here is reported as assumed.
        """
        names, fills = self._fills
        if not names:
            return dict(given)
        stacked = np.array([given[name] for name in names])
        return given | dict(zip(names, or_else(stacked, fills), strict=True))

    def cases(self, given: Columns) -> Cases:
        return Cases(given, self.complete(given))

    @abstractmethod
    def predict(self, cases: Cases, model: Model) -> Columns:
        """Unrounded arrays with one row a case, and no Python object a row."""

    @abstractmethod
    def describe(self, cases: Cases, predicted: Columns, model: Model, options: Any) -> Answer:
        """The reply's sections and warnings. `options` is of this task's `options` type."""

    def work(self, predicted: Columns, model: Model) -> int:
        """What these rows took to predict, in the unit of `Model.cost`."""
        return len(predicted[self.spread_outputs[0]]) * model.cost

    def constrain(self, draws: Columns) -> Columns:
        """Make perturbed inputs, each already inside its own limits, agree with each other."""
        return draws

    def spread_target(self, drawn: Columns) -> tuple[str, Floats]:
        """What the inputs' shares of the spread refer to: a name, and one row a draw."""
        varying = (name for name in self.spread_outputs if np.ptp(drawn[name]) > 0)
        name = next(varying, self.spread_outputs[0])
        return name, drawn[name]

    def describe_spread(self, central: Columns, drawn: Columns, model: Model) -> dict[str, Any]:
        """More for `uncertainty`, from `predict` of one case (one row) and of its draws."""
        return {}
