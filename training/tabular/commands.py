"""What `spillcast-train inspect` and `spillcast-train TASK --data` do and say."""

from pathlib import Path

from model_store.store import Store
from service.domain.measured.tasks import MEASURED_TASKS
from service.domain.problems import refusal
from training.job import Job, TableChoices, Trained
from training.progress import say
from training.tabular import card, experiment, reading, stored
from training.tabular.algorithms import BASELINE, algorithms
from training.tabular.comparison import Plan
from training.tabular.inspection import inspection
from training.tabular.promotion import against_default
from training.tabular.recipe import Remedies
from training.tabular.sample import Sample
from training.tabular.scores import TITLES, leading
from training.tabular.training_report import training_report

_QUICK_ALGORITHMS = ("linear", "tree")
_LINES_SHOWN = 10


def usable_reading(task: str, path: Path, ignored: tuple[str, ...] = ()) -> reading.Reading:
    """Reads a table, tells the user what was left out, and refuses if too little remains."""
    found = reading.read(MEASURED_TASKS[task], path, ignored)
    _tell(found)
    if obstacle := found.obstacle():
        raise obstacle
    return found


def _tell(found: reading.Reading) -> None:
    inputs = ", ".join(item.name for item in found.sample.inputs) or "none"
    say(f"Using {len(found.sample)} of {found.row_count} rows. Inputs: {inputs}.")
    for line, reason in found.set_aside[:_LINES_SHOWN]:
        say(f"Set aside line {line}: {reason}")
    if len(found.set_aside) > _LINES_SHOWN:
        say(f"{len(found.set_aside)} rows were set aside in all; `inspect` lists every one.")
    for note in found.notes:
        say(f"Note: {note}")


def inspect(task: str, path: Path, ignored: tuple[str, ...], report: Path) -> None:
    """The report is written even for a table that cannot be used, since it says why."""
    found = reading.read(MEASURED_TASKS[task], path, ignored)
    _tell(found)
    inspection(f"{task}: {path.name}", found, MEASURED_TASKS[task].telling_inputs).save(report)
    say(f"Wrote {report}")
    if obstacle := found.obstacle():
        raise obstacle


def train(
    task: str, path: Path, job: Job, choices: TableChoices, report: Path, promoting: bool
) -> Trained:
    found = usable_reading(task, path, choices.ignored)
    sample = found.sample
    result = experiment.run(sample, _plan(task, sample, job, choices), job.algorithm)
    shipped = stored.shipped_default(task)
    rivals = {
        f"Shipped default ({shipped.name})": stored.predictions_of(shipped, sample, sample.columns)
    }
    training_report(
        f"{task}: a model from {path.name}", found, result, rivals, choices.origin
    ).save(report)
    _summarise(result)
    say(f"Wrote {report}. The table is recorded as {choices.origin} (see --origin).")
    if promoting:
        say(against_default(task, result, Store(job.store)))
    return card.trained(MEASURED_TASKS[task], found, result, choices.origin)


def _plan(task: str, sample: Sample, job: Job, choices: TableChoices) -> Plan:
    if choices.cascade and not sample.classes:
        raise refusal("--cascade", "unused", "This is for classes, as in oil-id. Try --fuzzy.")
    if choices.fuzzy and sample.classes:
        raise refusal("--fuzzy", "unused", "This is for amounts. For classes, try --cascade.")
    enlarge = None
    if choices.simulated_rows:
        enlarge = stored.Enlarger(task, choices.simulated_rows, job.seed)
        if len(enlarge(sample)) == len(sample):
            message = (
                "The shipped default cannot answer for these rows, since it lacks an input or "
                "knows none of the table's classes. Train without this option."
            )
            raise refusal("--simulated-rows", "cannot_simulate", message)
    available = algorithms(bool(sample.classes))
    names = [name for name in available if name != BASELINE]
    if job.algorithm:
        names = job.algorithms(names)
    elif job.quick:
        names = list(_QUICK_ALGORITHMS)
    return Plan(
        [available[name] for name in (BASELINE, *names)],
        job.seed,
        choices.selection,
        Remedies(choices.cascade, choices.fuzzy, enlarge),
    )


def _summarise(result: experiment.Experiment) -> None:
    key, headline = leading(result.sample), result.headline
    methods = ", then with ".join(each.method for each in result.comparisons)
    order = "best probabilities first" if result.sample.classes else "best first"
    say(f"{TITLES[key]} with {methods} ({order}):")
    for outcome in (*headline.ranked(), headline.outcomes[BASELINE]):
        figures = (each.scores(each.outcomes[outcome.name])[key] for each in result.comparisons)
        say("".join(f"{figure:z8.3f}" for figure in figures) + f"  {outcome.name}")
    say(result.conclusion)
