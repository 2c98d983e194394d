"""Remove the files of model versions that nothing needs. Their rows and scores stay."""

import shutil

from assets.project import Project
from assets.training.ledger import champions_at, read_versions


def prune_models(project: Project) -> None:
    """Spares the newest versions, the champion, pinned or not, and whatever made a stored forecast."""
    lake, newest = project.lake, project.settings.operation.keep_versions
    used = lake.query("select distinct site, track, model_version from forecast_issues where model_version is not null")
    needed = set(used.itertuples(index=False, name=None))
    needed |= {(*key, champion.model.version) for key, champion in champions_at(lake).items()}
    for key, versions in read_versions(lake).items():
        for model in list(versions.values())[:-newest]:
            if (*key, model.version) not in needed:
                shutil.rmtree(project.folder / model.path, ignore_errors=True)
