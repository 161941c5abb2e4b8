"""How a new model compares with the default that it is about to replace."""

from model_store.errors import StoreError
from model_store.store import Store
from service.registry import model_from
from training.tabular import card, stored
from training.tabular.experiment import Experiment
from training.tabular.scores import TITLES, leading, scores


def against_default(task: str, result: Experiment, store: Store) -> str:
    sample, key = result.sample, leading(result.sample)
    try:
        reference = store.default(task)
        manifest, run = store.load(reference)
    except StoreError as error:
        return f"It could not be compared with the current default: {error}"
    current = model_from(manifest, manifest.version, run)
    predicted = stored.predictions_of(current, sample, sample.columns)
    rows = stored.answered(predicted)
    if len(rows) < 2:
        return (
            f"The current default, {reference}, cannot answer these rows, so nothing was compared."
        )
    part, held_out = sample.take(rows), result.chosen.held_out[rows]
    ours, theirs = scores(part, held_out)[key], scores(part, predicted[rows])[key]
    basis = f"on {len(rows)} rows"
    if manifest.data_sha256 == card.fingerprint_of(sample):
        theirs, ours = manifest.scores[0].metrics[key], result.headline.scores(result.chosen)[key]
        basis = "each held out of this same table"
    elif "target" in manifest.calibration:
        basis += ", which flatters it if it was trained on some of them"
    worse = round(ours, 4) < round(theirs, 4)
    lead = "Warning: the new model did worse than" if worse else "The new model did no worse than"
    undo = f" To undo the promotion: spillcast models rollback {task}" if worse else ""
    return (
        f"{lead} the current default, {reference}: {TITLES[key]} {ours:.3f} against {theirs:.3f}, "
        f"{basis}.{undo}"
    )
