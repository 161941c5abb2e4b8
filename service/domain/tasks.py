"""Every task, by name."""

from service.domain.ground_spill.task import GROUND_SPILL
from service.domain.measured.tasks import MEASURED_TASKS
from service.domain.model import Model
from service.domain.oil_id.task import OIL_ID
from service.domain.oma_d50.task import OMA_D50
from service.domain.problems import quoted, refusal, suggestion
from service.domain.task import Task

TASKS: dict[str, Task] = {task.name: task for task in (GROUND_SPILL, OIL_ID, OMA_D50)}


def task_named(name: str) -> Task:
    if name not in TASKS:
        message = f"Got {quoted(name)}; expected one of: {', '.join(TASKS)}."
        raise refusal("task", "unknown_task", message + suggestion(name, TASKS), 404)
    return TASKS[name]


def task_for(model: Model) -> Task:
    """The task that knows how to read this model's outputs."""
    return (MEASURED_TASKS if "target" in model.calibration else TASKS)[model.task]
