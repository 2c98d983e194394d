import subprocess
import sys

import numpy as np
import torch

from forecasting.models.component_network import ComponentNet
from forecasting.models.component_predictor import forecast_with


def test_numpy_forecasts_what_the_network_that_torch_trained_would():
    torch.manual_seed(0)
    network, rows, components = ComponentNet(5, 3, 9).eval(), 30 * torch.randn(4, 6, 5), torch.randn(4, 3)
    for weight in network.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    weights = {name: values.numpy() for name, values in network.state_dict().items()}
    found = forecast_with(weights, rows.numpy(), components.numpy())
    np.testing.assert_allclose(found, network(rows, components).detach(), atol=1e-3)


def test_a_stored_network_of_auto_opens_without_torch():
    script = "import sys, forecasting.issuing, forecasting.models.component_predictor; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
