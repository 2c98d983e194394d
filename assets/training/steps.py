"""What a worker does for one site at each stage. It reads the stage before from the project, and stores its own."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from assets.project import Project
from assets.provenance import ForecastSettings, code_version, to_json
from assets.training import store
from assets.training.candidates import Candidate
from assets.training.companions import history_at, with_companions
from assets.training.due import Training
from assets.training.validation import choose_cutoff, validate
from dbt_like_sql.atomic import replacing
from forecasting import storage
from forecasting.decomposition import reference_difference
from forecasting.evaluation.metrics import summarise
from forecasting.recipes import stages
from forecasting.timeline import grid_of


def build_features(project: Project, training: Training) -> pd.DataFrame:
    history, settings = history_at(project, training.site, training.track, training.now), project.settings.training
    track = project.tracks[training.track]
    grid = grid_of(history, track)
    if training.after and grid.track.latest_origin(training.now, grid.timezone) <= training.after:
        return pd.DataFrame()
    # After a drift, a model must learn from the days since, so few of them can be held out.
    holdout = settings.drift.origins // 2 if "drift" in training.triggers.values() else settings.holdout_origins
    cutoff = choose_cutoff(history, grid, training.now, holdout, training.champion_cutoff)
    folder = store.stage_folder(training.site, training.track, cutoff)
    shutil.rmtree(project.folder / folder, ignore_errors=True)
    built, rows = {}, []
    for name, trigger in training.triggers.items():
        recipe = project.recipe(name)
        # Recipes share their features, except one that learns from other sites too.
        path = folder / (f"{store.slug(name)}.features.npz" if recipe.joint else "features.npz")
        if path not in built:
            features = stages.build_features(with_companions(project, history, recipe), track, cutoff)
            store.save(features, project.folder / path)
            built[path] = {
                "fingerprint": features.fingerprint,
                "origins": len(features.windows),
                "feature_count": len(features.table.columns),
            }
        rows.append(built[path] | {"recipe": name, "trigger": trigger, "path": path.as_posix()})
    return pd.DataFrame(rows).assign(site=training.site, track=training.track, trained_at=training.now, cutoff=cutoff)


def select_features(project: Project, candidate: Candidate) -> pd.DataFrame:
    recipe = project.recipe(candidate.recipe)
    selection = stages.select(recipe, storage.load(project.folder / candidate.path))
    store.save(selection, project.folder / candidate.stage_path("selection"))
    return selection.to_frame().assign(**vars(candidate))


def decompose(project: Project, candidate: Candidate) -> pd.DataFrame:
    recipe = project.recipe(candidate.recipe)
    components = stages.decompose(recipe, *_load_stages(project, candidate, "selection"))
    path = candidate.stage_path("components")
    store.save(components, project.folder / path)
    if components.decomposition is None or components.values is None:
        return pd.DataFrame()
    variances = components.values[:, : components.decomposition.components].var(axis=2).mean(axis=0)
    shares = pd.DataFrame({"component": range(len(variances)), "variance_share": variances / (variances.sum() or 1)})
    return shares.assign(**vars(candidate) | {"path": path.as_posix()}, decomposition=repr(components.decomposition))


def compare_with_reference(project: Project, candidate: Candidate) -> float:
    """On one training window, drawn by the data's fingerprint, in standard deviations of that window."""
    features, components = _load_stages(project, candidate, "components")
    windows = components.splitter.series(features.windows)[:, 0]
    window = np.random.default_rng(int(candidate.fingerprint, 16)).choice(windows)
    return reference_difference(components.decomposition, window)


def train(project: Project, candidate: Candidate) -> pd.DataFrame:
    from forecasting.evaluation.plots import fan_chart

    recipe = project.recipe(candidate.recipe)
    model = stages.fit(recipe, *_load_stages(project, candidate, "selection", "components"))
    path = store.model_folder(candidate.site, candidate.track, candidate.recipe, candidate.trained_at)
    folder = project.folder / path
    store.save(model, folder / store.MODEL_FILE)

    history = history_at(project, candidate.site, candidate.track, candidate.trained_at, recipe)
    validation = validate(model, history, candidate.cutoff, project.settings.operation.late_data(candidate.track))
    with replacing(folder / store.VALIDATION_FILE) as draft:
        validation.to_parquet(draft)
    with replacing(folder / store.PLOT_FILE) as draft:
        fan_chart(validation, history.site.timezone, history.site.unit).savefig(draft, format="png")
    scores = _scores(validation)
    card = {
        "settings": ForecastSettings(history.site, model.track, history.cleaning),
        "inputs": model.inputs,
        "weights": {member.name: weight for member, weight in zip(model.members, model.blend.weights, strict=True)},
        "importances": model.importances,
        "scores": scores,
    }
    with replacing(folder / store.CARD_FILE) as draft:
        draft.write_text(to_json(card), encoding="utf-8")
    row = vars(candidate) | {
        "validation_origins": validation.loc[validation["actual"].notna(), "origin"].nunique(),
        "pinball": scores["pinball"],
        "naive_pinball": scores["naive_pinball"],
        "cover80": scores["cover80"],
        "recipe_settings": to_json(recipe),
        "track_settings": to_json(project.tracks[candidate.track]),
        "code_version": code_version(),
        "path": path.as_posix(),
        "sha256": store.checksum(folder / store.MODEL_FILE),
    }
    return pd.DataFrame([row])


def _scores(validation: pd.DataFrame) -> dict[str, float]:
    """Every score, with the baseline's beside it. Below 1, `pinball_vs_naive` beats it, whatever the site's unit."""
    naive = summarise(validation.assign(q50=validation["naive_q50"]))
    scores = summarise(validation) | {f"naive_{name}": naive[name] for name in ("mae", "rmse", "mape", "wape")}
    naive_pinball = float(validation["naive_pinball"].mean())
    ratio = scores["pinball"] / naive_pinball if naive_pinball else np.nan
    return scores | {"naive_pinball": naive_pinball, "pinball_vs_naive": ratio}


def _load_stages(project: Project, candidate: Candidate, *names: str) -> list:
    """The features, and then the named stages."""
    return [storage.load(project.folder / path) for path in (Path(candidate.path), *map(candidate.stage_path, names))]
