"""Decompositions fast enough to run on a trailing window at every forecast origin."""

from forecasting.decomposition.cascades import CeemdanVmd, StlVmd
from forecasting.decomposition.empirical import Ceemd, Ceemdan, Eemd, Emd, ceemdan
from forecasting.decomposition.interface import Decomposition
from forecasting.decomposition.minimisers import Lemmings, Minimiser, Whales
from forecasting.decomposition.references import reference_difference
from forecasting.decomposition.seasonal import Stl, stl
from forecasting.decomposition.tuning import tune_vmd
from forecasting.decomposition.variational import Vmd, vmd

__all__ = [
    "Ceemd",
    "Ceemdan",
    "CeemdanVmd",
    "Decomposition",
    "Eemd",
    "Emd",
    "Lemmings",
    "Minimiser",
    "Stl",
    "StlVmd",
    "Vmd",
    "Whales",
    "ceemdan",
    "reference_difference",
    "stl",
    "tune_vmd",
    "vmd",
]
