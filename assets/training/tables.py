"""The tables that training writes. Paths are relative to the project's folder."""

from dbt_like_sql.lake import Column, Table

SITE = Column("site", "VARCHAR", "The site's name.")
TRACK = Column("track", "VARCHAR", "The track's name.")
DAGSTER_RUN = Column("dagster_run_id", "VARCHAR", "The Dagster run that wrote the row.")
_TRAINED_AT = Column("trained_at", "TIMESTAMPTZ", "The as-of time of the training run.")
_RECIPE = Column("recipe", "VARCHAR", "The recipe's name.")
_CUTOFF = Column("cutoff", "TIMESTAMPTZ", "Nothing from this time on was trained on.")
_TRIGGER = Column("trigger", "VARCHAR", "Why it was trained: new, settings, damaged, drift, schedule or request.")
_FINGERPRINT = Column("fingerprint", "VARCHAR", "A hash of the training data.")
_CANDIDATE = (SITE, TRACK, _TRAINED_AT, _RECIPE)
_CANDIDATE_KEY = tuple(column.name for column in _CANDIDATE)

FEATURES = Table(
    "features",
    "The feature table that each candidate model is trained on. The values are in the file at `path`.",
    (
        *_CANDIDATE,
        _TRIGGER,
        _CUTOFF,
        _FINGERPRINT,
        Column("origins", "INTEGER", "How many forecast origins are training samples."),
        Column("feature_count", "INTEGER", "How many features each origin and lead has."),
        Column("path", "VARCHAR", "The stored stage, which the recipes of a site share."),
    ),
    _CANDIDATE_KEY,
)

SELECTED_FEATURES = Table(
    "selected_features",
    "Each outside input that a candidate model could use, and whether it was kept.",
    (
        *_CANDIDATE,
        Column("input", "VARCHAR", "The input's name."),
        Column(
            "score", "DOUBLE", "Its dependence with what the load's own profile leaves unexplained; MIC by default."
        ),
        Column("threshold", "DOUBLE", "The score that it had to beat."),
        Column("kept", "BOOLEAN", "Whether the model uses it."),
        Column("reason", "VARCHAR", "Why, or why not."),
    ),
    (*_CANDIDATE_KEY, "input"),
)

COMPONENTS = Table(
    "components",
    "The components of each training origin's trailing window, for recipes that decompose. The values are at `path`.",
    (
        *_CANDIDATE,
        Column("component", "INTEGER", "From 0. The last is what the others leave."),
        Column("decomposition", "VARCHAR", "The method, with its parameters."),
        Column("variance_share", "DOUBLE", "The component's share of the summed variances, over all windows."),
        Column("path", "VARCHAR", "The stored stage."),
    ),
    (*_CANDIDATE_KEY, "component"),
)

TRAINED_MODELS = Table(
    "trained_models",
    "Every model version, with its scores on the origins from its cut-off to its training run.",
    (
        SITE,
        TRACK,
        Column("version", "INTEGER", "From 1, for each site and track."),
        _RECIPE,
        _TRAINED_AT,
        _TRIGGER,
        _CUTOFF,
        _FINGERPRINT,
        Column("validation_origins", "INTEGER", "How many held-out origins had actuals."),
        Column("pinball", "DOUBLE", "The mean pinball loss on them, in the site's unit."),
        Column("naive_pinball", "DOUBLE", "The same for the naive baseline."),
        Column("cover80", "DOUBLE", "The share of their actuals between q10 and q90."),
        Column("recipe_settings", "VARCHAR", "The recipe, as JSON."),
        Column("track_settings", "VARCHAR", "The track, as JSON."),
        Column("code_version", "VARCHAR", "Wattcast's version, and a hash of its forecasting code."),
        Column("path", "VARCHAR", "The model's folder. Retention may have removed it."),
        Column("sha256", "VARCHAR", "Of the model's file."),
        DAGSTER_RUN,
    ),
    ("site", "track", "version"),
)

CHAMPIONS = Table(
    "champions",
    "Every decision on which model forecasts. The champion at a time is that of the last decision in effect by then.",
    (
        SITE,
        TRACK,
        Column("sequence", "INTEGER", "From 1, for each site and track. Orders decisions with the same effective_at."),
        Column("effective_at", "TIMESTAMPTZ", "Forecasts issued from this time on follow the decision."),
        Column("action", "VARCHAR", "promoted, rejected, pinned, unpinned or rolled back."),
        Column("version", "INTEGER", "The champion after the decision."),
        Column("pinned", "BOOLEAN", "Whether no candidate may replace it."),
        Column("candidate_version", "INTEGER", "The version that was judged; null for a user's decision."),
        Column("reason", "VARCHAR", "The decision in words."),
        Column("origins", "INTEGER", "On how many origins, unseen by both, candidate and champion were compared."),
        Column("candidate_pinball", "DOUBLE", "The candidate's loss on them."),
        Column("champion_pinball", "DOUBLE", "The loss of the champion that it faced."),
        Column("p_value", "DOUBLE", "Of the Diebold-Mariano test of equal loss, two-sided."),
    ),
    ("site", "track", "sequence"),
)

MLFLOW_RUNS = Table(
    "mlflow_runs",
    "Where each model version is in MLflow.",
    (
        SITE,
        TRACK,
        Column("version", "INTEGER", "As in trained_models."),
        Column("mlflow_run_id", "VARCHAR", "The run with its parameters, scores and plot."),
        Column("mlflow_model", "VARCHAR", "The registered model's name."),
        Column("mlflow_version", "INTEGER", "The registered version; null once retention has removed it."),
        Column("sequence", "INTEGER", "The last row of champions that the registered model reflects."),
    ),
    ("site", "track", "version"),
)
