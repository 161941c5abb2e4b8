"""The task that answers for a model trained on a table, by name."""

from service.domain.measured.ground_spill import MeasuredGroundSpill
from service.domain.measured.oil_id import MeasuredOilIdentity
from service.domain.measured.oma_d50 import MeasuredAggregateSize
from service.domain.measured.table_task import TableTask

MEASURED_TASKS: dict[str, TableTask] = {
    task.name: task
    for task in (MeasuredGroundSpill(), MeasuredOilIdentity(), MeasuredAggregateSize())
}
