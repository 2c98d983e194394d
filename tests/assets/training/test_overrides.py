from dataclasses import replace

import pytest

from assets.training.contest import Contest, hold_contest
from assets.training.ledger import champions_at, read_versions
from assets.training.overrides import Override, apply_override
from orchestration.cli import main
from tests.operated_project import SECOND, THIRD, copy_of_park

MILL = ("mill", "day-ahead")


def champion_after(project, *overrides):
    for override in overrides:
        assert apply_override(project, [MILL], override)[1] == []
    champion = champions_at(project.lake, THIRD)[MILL]
    return champion.model.version, champion.pinned


def test_roll_backs_retrace_the_champions_one_by_one_and_leave_the_past_as_it_was(tmp_path):
    project = copy_of_park(tmp_path)
    original, _ = champion_after(project)
    assert champion_after(project, Override("pinned", 2), Override("pinned", recipe="Naive")) == (4, True)
    assert champion_after(project, Override("rolled back")) == (2, True)
    assert champion_after(project, Override("unpinned"), Override("rolled back")) == (original, False)
    assert champions_at(project.lake, SECOND)[MILL].model.version == original


@pytest.mark.parametrize(
    ("overrides", "action", "version"), [([], "rejected", 2), ([Override("unpinned")], "promoted", 3)]
)
def test_a_far_better_candidate_replaces_the_champion_unless_that_is_pinned(tmp_path, overrides, action, version):
    project = copy_of_park(tmp_path)
    champion_after(project, Override("pinned", 2), *overrides)
    contest = Contest(*MILL, champions_at(project.lake)[MILL], (read_versions(project.lake)[MILL][3],))
    [decision] = hold_contest(project, contest)
    assert (decision.action, decision.version, decision.origins) == (action, version, 5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--rollback"], "Name a site"),
        (["mil", "--unpin"], "Choose from"),
        (["mill", "--pin", "9"], "The newest is 4"),
        (["mill", "--pin", "auto"], "challengers"),
        (["mill", "--track", "bid"], "day-ahead"),
    ],
)
def test_a_wrong_request_names_its_remedy_and_decides_nothing(tmp_path, capsys, arguments, message):
    project = copy_of_park(tmp_path)
    assert main(["promote", "-p", str(project.folder), *arguments]) == 2
    assert message in capsys.readouterr().err
    assert project.lake.row_count("champions") == 8


def test_a_recipe_with_new_quantile_levels_takes_over_however_it_scores(tmp_path):
    project = copy_of_park(tmp_path)
    naive = read_versions(project.lake)[MILL][4]
    candidate = replace(naive, recipe="linear", recipe_settings='{"levels": [0.95]}')
    [decision] = hold_contest(project, Contest(*MILL, champions_at(project.lake)[MILL], (candidate,)))
    assert (decision.action, decision.reason) == ("promoted", "the recipe's quantile levels changed")
