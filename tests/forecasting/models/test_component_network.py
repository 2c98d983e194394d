import subprocess
import sys

import numpy as np
import torch

from forecasting import storage
from forecasting.models.component_network import ComponentNet
from forecasting.models.component_predictor import forecast_with
from forecasting.recipes import find_recipe
from forecasting.recipes.stages import train
from forecasting.timeline import lay_out
from forecasting.track import Track
from tests.simulated_site import history_of, local, readings


def test_numpy_forecasts_what_the_network_that_torch_trained_would():
    torch.manual_seed(0)
    network, rows, components = ComponentNet(5, 3, 9).eval(), 30 * torch.randn(4, 6, 5), torch.randn(4, 3)
    for weight in network.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    weights = {name: values.numpy() for name, values in network.state_dict().items()}
    found = forecast_with(weights, rows.numpy(), components.numpy())
    np.testing.assert_allclose(found, network(rows, components).detach(), atol=1e-3)


def test_a_stored_network_forecasts_without_loading_torch(tmp_path):
    history, origin = history_of(readings(30)), local("2024-02-06")
    model = train(find_recipe("network"), history, Track(), origin)
    storage.save((model, lay_out(history, model.track, origin, origin)), tmp_path / "stored")
    script = (
        "import sys; from forecasting import storage; model, timeline = storage.load(sys.argv[1]);"
        "model.predict(timeline); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "stored"], check=True)
