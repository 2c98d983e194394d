import pandas as pd
import pytest

from forecasting.file_histories import histories_of
from forecasting.site import Site
from forecasting.sources import Reading, documents_from_frame, inputs_from_frame, load_from_frame
from forecasting.track import Track
from tests.simulated_site import readings

FRAME, UTC = readings(2), Reading(timezone="UTC")


def sites_reached(sites, labels):
    """Those with weather, and those with a notice."""
    load = pd.concat(FRAME[["time", "load"]].assign(site=site) for site in sites)
    weather = pd.concat(FRAME[["time", "temperature"]].assign(site=label) for label in labels)
    notices = pd.DataFrame({"published_at": "2024-01-08", "text": "Audit", "site": labels})
    histories = histories_of(
        load_from_frame(load, UTC),
        Track(),
        Site("", "UTC"),
        inputs_from_frame(weather, UTC),
        documents_from_frame(notices, UTC),
    )
    return [{one.site.name for one in histories if len(getattr(one, rows))} for rows in ("inputs", "documents")]


@pytest.mark.parametrize(("site", "label"), [("mill", "MILL"), ("M\u00fchle", "Mu\u0308hle"), ("A1", "Ａ１")])
def test_a_site_is_found_whatever_its_letter_case_or_unicode_form(site, label, caplog):
    assert sites_reached([site, "kiln"], [label]) == [{site}] * 2
    assert not caplog.text


@pytest.mark.parametrize(("label", "cause"), [("MILL", "'MILL' could be any of 'Mill', 'mill'"), ("mil", "'mil'")])
def test_a_name_that_fits_no_single_site_is_told(label, cause, caplog):
    assert sites_reached(["mill", "Mill"], ["mill", label]) == [{"mill"}] * 2
    assert caplog.text.count(cause) == 2
