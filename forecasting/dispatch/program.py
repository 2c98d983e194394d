"""A mixed-integer linear program in matrix form, solved by HiGHS."""

import time
from dataclasses import dataclass, replace
from typing import Self

import highspy
import numpy as np
from scipy import sparse

ROUNDING = 1e-6
# Measured on the simulated park: with a plan to start from, plain branching beats HiGHS's heavier machinery.
OPTIONS = {
    "mip_rel_gap": 1e-4,
    "mip_pscost_minreliable": 0,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_allow_cut_separation_at_nodes": False,
    "mip_allow_restart": False,
    "mip_detect_symmetry": False,
}


def relative_gap(score: float, bound: float) -> float:
    """The share by which a better score is not ruled out, from 0 for the optimum to 1 for nothing proven."""
    return 0.0 if score - bound < ROUNDING**2 else float(min((score - bound) / max(abs(score), ROUNDING**2), 1))


@dataclass(frozen=True)
class Solution:
    """`x` is the start if nothing was found in time. No solution scores below `bound`."""

    x: np.ndarray
    bound: float


@dataclass(frozen=True)
class Program:
    """Minimise `costs` @ x + `offset`, with `rows` @ x between `floors` and `limits`."""

    costs: np.ndarray
    offset: float
    lower: np.ndarray
    upper: np.ndarray
    integer: np.ndarray
    rows: sparse.csc_array
    floors: np.ndarray
    limits: np.ndarray

    def relaxed(self) -> Self:
        return replace(self, integer=np.zeros_like(self.integer))

    def holding(self, columns: np.ndarray, values: np.ndarray) -> Self:
        lower, upper = self.lower.copy(), self.upper.copy()
        lower[columns] = upper[columns] = values
        return replace(self, lower=lower, upper=upper)

    def solve(self, start: np.ndarray, deadline: float, node_limit: int = highspy.kHighsIInf) -> Solution:
        """`start` and the solution cover the leading columns. `deadline` is on the monotonic clock."""
        seconds = deadline - time.monotonic()
        if seconds <= 0:
            return Solution(start, -np.inf)
        highs, rows = highspy.Highs(), self.rows
        highs.silent()
        for option, value in (OPTIONS | {"time_limit": seconds, "mip_max_nodes": node_limit}).items():
            highs.setOptionValue(option, value)
        highs.passModel(
            len(self.costs),
            len(self.limits),
            rows.nnz,
            int(highspy.MatrixFormat.kColwise),
            int(highspy.ObjSense.kMinimize),
            self.offset,
            self.costs,
            self.lower,
            self.upper,
            self.floors,
            self.limits,
            rows.indptr,
            rows.indices,
            rows.data,
            self.integer.astype(np.int32),
        )
        if self.integer.any():
            highs.setSolution(len(start), np.arange(len(start), dtype=np.int32), start)
        highs.run()
        info = highs.getInfo()
        if info.primal_solution_status != highspy.kSolutionStatusFeasible:
            return Solution(start, -np.inf)
        x = np.clip(highs.getSolution().col_value, self.lower, self.upper)
        x = np.where(self.integer, x.round(), x)[: len(start)]
        if self.integer.any():
            return Solution(x, info.mip_dual_bound)
        optimal = highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
        return Solution(x, info.objective_function_value if optimal else -np.inf)
