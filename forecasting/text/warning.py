"""Learn which documents warn of a move of the load in one direction, knowing only on which steps it moved.

Several documents bear on a step, and any one may be the warning: a noisy-or. Each has the strength
softplus(weights . vector), counted by a factor for its age, and the chance of the move is 1 - exp(-their sum).
So one notice among many irrelevant ones is not diluted, and a reminder does not double a shutdown.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from forecasting.text.spans import Spans
from forecasting.text.view import DATED, View

_FOLDS = 8
_PENALTIES = (0.3, 0.03, 0.003)
_FULL_MOVES = 0.05  # the share of spans that set the size of a full move
_EVIDENCE = 8.0  # in log-likelihood on unseen origins; chance reaches it less than once in a hundred
_AGES = DATED + 1
_BIAS_STEP = 0.1


@dataclass(frozen=True)
class Lesson:
    """What there is to learn from. `vectors` has a row for each document of the view."""

    vectors: sparse.csr_matrix
    view: View
    spans: Spans
    change: np.ndarray  # (S,) how far the load was from what the other inputs foretold, as a share of it
    weight: np.ndarray  # (S,) 1 for a whole period, 0 without readings
    overlap: int  # origins in a row that share a target


@dataclass(frozen=True)
class MoveWarning:
    move: float  # a full move, as a signed share of the load
    weights: np.ndarray  # (V + 1,) the bias last
    by_age: np.ndarray

    def pressures(self, vectors: sparse.csr_matrix, view: View) -> np.ndarray:
        """(P,) what each entry of the view adds to the sum."""
        return _strengths(vectors, self.weights)[view.document] * self.by_age[view.age]


def chance_of(pressure: np.ndarray) -> np.ndarray:
    return -np.expm1(-pressure)


def learn_warning(lesson: Lesson, direction: int) -> tuple[MoveWarning, np.ndarray] | None:
    """The warning and its `pressures` on the lesson, each from a fit that saw none of that origin's targets.

    None when, on those unseen origins, the words foretold the move no better than chance.
    """
    view, spans, seen = lesson.view, lesson.spans, lesson.weight > 0
    moves = np.maximum(direction * lesson.change, 0)
    move = float(np.sort(moves[seen])[-max(3, round(_FULL_MOVES * seen.sum())) :].mean())
    if move < 1e-4:
        return None
    moved = np.minimum(moves / move, 1)

    # Blocks of time, so that what merely drifts with the wording cannot pass for a warning.
    blocks = np.array_split(np.arange(spans.shape[0]), _FOLDS)
    fold = np.repeat(np.arange(_FOLDS), [len(block) for block in blocks])[view.origin]
    apart = [
        (spans.origin <= block[0] - lesson.overlap) | (spans.origin >= block[-1] + lesson.overlap) for block in blocks
    ]
    paths = np.array([_fit_words(lesson, moved, lesson.weight * rows) for rows in apart])

    best, best_evidence = None, _EVIDENCE
    for weights in paths.swapaxes(0, 1):
        unseen = np.stack([_strengths(lesson.vectors, row) for row in weights])[fold, view.document]
        by_age, evidence = _fit_ages(lesson, moved, unseen)
        if evidence > best_evidence:
            best, best_evidence = (
                (MoveWarning(direction * move, weights.mean(0), by_age), unseen * by_age[view.age]),
                evidence,
            )
    return best


def _scores(vectors: sparse.csr_matrix, weights: np.ndarray) -> np.ndarray:
    return vectors @ weights[:-1] + weights[-1]


def _strengths(vectors: sparse.csr_matrix, weights: np.ndarray) -> np.ndarray:
    """A vector's squared length is the share of its terms that are known: a new wording warns less surely."""
    return np.logaddexp(0, _scores(vectors, weights)) * (vectors.power(2) @ np.ones(vectors.shape[1]))


def _loss(pressure: np.ndarray, moved: np.ndarray, weight: np.ndarray) -> tuple[float, np.ndarray]:
    """The cross-entropy, and its gradient by each span's pressure."""
    chance = chance_of(pressure)
    return weight @ ((1 - moved) * pressure - moved * np.log(chance)), weight * (1 - moved / chance)


def _mean(values: np.ndarray, weight: np.ndarray) -> float:
    return float(np.clip(values @ weight / (weight.sum() + 1e-9), 1e-4, 1 - 1e-4))


def _telling_age(lesson: Lesson, surprise: np.ndarray) -> int:
    """The age of undated documents at which a few terms stand out most. Other ages would only offer coincidences."""
    view, vectors = lesson.view, lesson.vectors
    cells = np.bincount(view.document * _AGES + view.age, lesson.spans.covered_by(surprise), vectors.shape[0] * _AGES)
    by_age = cells.reshape(-1, _AGES)[:, :DATED]
    present = np.abs(by_age) > 1e-9
    variance = (by_age**2).sum(0) / np.maximum(present.sum(0), 1)
    scores = vectors.T @ by_age / np.sqrt(vectors.power(2).T @ present * variance + 1e-9)
    return int((np.maximum(scores, 0) ** 6).sum(0).argmax())


def _fit_words(lesson: Lesson, moved: np.ndarray, weight: np.ndarray) -> list[np.ndarray]:
    """The weights under each penalty."""
    rate = _mean(moved, weight)
    kept = np.isin(lesson.view.age, (DATED, _telling_age(lesson, weight * (moved - rate))))
    spans = lesson.spans.of_entries(kept)
    used, document = np.unique(lesson.view.document[kept], return_inverse=True)
    vectors, count = lesson.vectors[used], spans.add_up(np.ones(len(document)))
    weight = weight * (count > 0)
    unannounced = 0.2 * rate
    centre = np.asarray(vectors.sum(0)).ravel() / max(len(used), 1)

    def uncentred(values: np.ndarray) -> np.ndarray:
        # What moves every document alike is far steeper than any one word, and would stall the search.
        return np.append(values[:-1], _BIAS_STEP * values[-1] - centre @ values[:-1])

    def cost(values: np.ndarray, penalty: float) -> tuple[float, np.ndarray]:
        words, scores = values[:-1], _scores(vectors, uncentred(values))
        loss, by_span = _loss(spans.add_up(np.logaddexp(0, scores)[document]) + unannounced, moved, weight)
        by_score = np.bincount(document, spans.covered_by(by_span), len(used)) * expit(scores)
        by_word = by_score @ vectors - centre * by_score.sum() + penalty * words
        return loss + penalty / 2 * words @ words, np.append(by_word, _BIAS_STEP * by_score.sum())

    path = [np.append(np.zeros(len(centre)), np.log(rate / max(count.mean(), 1)) / _BIAS_STEP)]
    for penalty in _PENALTIES:
        options = {"maxiter": 40, "ftol": 1e-4}
        path.append(minimize(cost, path[-1], (penalty,), "L-BFGS-B", jac=True, options=options).x)
    return [uncentred(values) for values in path[1:]]


def _fit_ages(lesson: Lesson, moved: np.ndarray, strengths: np.ndarray) -> tuple[np.ndarray, float]:
    """A factor for each age, and the log-likelihood that they gain over a constant chance."""
    view, weight = lesson.view, lesson.weight
    design = np.stack([lesson.spans.add_up(strengths * (view.age == age)) for age in range(_AGES)])
    rate = _mean(moved, weight)
    constant = -np.log1p(-rate)
    units = design.max(axis=1) + 1e-9
    design = np.vstack([design / units[:, None], np.ones(len(moved))])

    def cost(factors: np.ndarray) -> tuple[float, np.ndarray]:
        loss, by_span = _loss(factors @ design, moved, weight)
        return loss, design @ by_span

    start = np.append(np.zeros(_AGES), constant)
    found = minimize(cost, start, method="L-BFGS-B", jac=True, bounds=[(0, 20)] * _AGES + [(1e-4, None)])
    # Partial moves vary less than all-or-nothing ones, and origins that see the same stretch repeat each other.
    dispersion = _mean((moved - rate) ** 2, weight) / (rate * (1 - rate))
    main = view.document[view.age == (found.x * design.sum(1))[:-1].argmax()]
    repeats = min(max(len(main), 1) / max(len(np.unique(main)), 1), lesson.overlap)
    return found.x[:-1] / units, (cost(start)[0] - found.fun) / dispersion / repeats
