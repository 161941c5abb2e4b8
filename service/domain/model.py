"""A model as the science sees it. Which algorithm runs behind `run` is not known here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from service.domain.columns import Floats

Derived = TypeVar("Derived")


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    task: str
    name: str
    version: int
    training_data: str  # "measured", "simulated" or "equation"
    description: str
    # Takes a [rows, features] matrix and gives [rows, outputs].
    run: Callable[[Floats], Floats]
    features: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    # The lowest and highest value that training saw, by input or feature.
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    calibration: Mapping[str, Any] = field(default_factory=dict)
    # The work of one row, where a learned model's is 1. It counts toward the limit on a request.
    cost: int = 1
    _derived: dict[Callable[..., Any], Any] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def identity(self) -> dict[str, Any]:
        """How a reply names this model."""
        return {name: getattr(self, name) for name in ("task", "name", "version", "training_data")}

    def derived(self, build: Callable[["Model"], Derived]) -> Derived:
        """`build(self)`, worked out once for this model: for arrays made from its calibration."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return self._derived[build]
