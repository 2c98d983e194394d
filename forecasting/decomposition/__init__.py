"""Decompositions fast enough to run on a trailing window at every forecast origin."""

from forecasting.decomposition.cascades import StlVmd, stl_vmd
from forecasting.decomposition.interface import Decomposition
from forecasting.decomposition.seasonal import Stl, stl
from forecasting.decomposition.variational import Vmd, vmd

__all__ = ["Decomposition", "Stl", "StlVmd", "Vmd", "stl", "stl_vmd", "vmd"]
