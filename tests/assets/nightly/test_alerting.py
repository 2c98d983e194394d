import pandas as pd
import pytest
from pydantic import SecretStr

from assets.nightly.alerting import Alert, call, raise_alerts
from assets.nightly.tables import ALERTS
from tests.operated_project import FIRST, ODD, create, webhook
from tests.simulated_site import readings


def test_an_alert_is_sent_once_and_kept_until_the_webhook_takes_it(tmp_path):
    alert = Alert(ODD, "day-ahead", FIRST, "drift", "the loss has doubled")
    with webhook() as server:
        project = create(tmp_path, readings(1), operation={"webhook_url": f"{server.url}/secret"})
        server.status = 503
        assert raise_alerts(project, [alert]) == "HTTP 503"
        server.status = 200
        assert [raise_alerts(project, []), raise_alerts(project, [alert])] == [None, None]
    [(_, payload)] = server.requests
    assert payload["alerts"] == [alert._asdict() | {"raised_for": "2024-03-04T23:00:00+00:00"}]
    assert "&lt;b&gt;" in payload["text"]


def test_a_failure_that_lasts_is_raised_again_only_after_twelve_hours(tmp_path):
    project = create(tmp_path, readings(1))
    for hour, message in ((0, "down"), (1, "down"), (2, "broken"), (13, "down")):
        raise_alerts(project, [Alert("", "", FIRST + pd.Timedelta(hours=hour), "failure", message)])
    assert list((project.lake.read(ALERTS)["raised_for"] - FIRST) / pd.Timedelta(hours=1)) == [0, 2, 13]


@pytest.mark.parametrize("address", ["$NOT_SET", "http://127.0.0.1/${NOT_SET}"])
def test_a_variable_that_is_not_set_is_named(address):
    assert "$NOT_SET, which is not set" in call(SecretStr(address))
