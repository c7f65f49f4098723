"""A small model of how likely each candidate is to be a duplicate. It steers; it never certifies."""

import numpy as np
from scipy.special import expit, ndtri
from sklearn.linear_model import LogisticRegression

from reviewer.deciding.verdicts import DUPLICATE, NONE
from reviewer.statistics.rules import shares_below

BLEND_RIDGE = 3.0
SLOPE_RIDGE = 0.3
# Two imagined labels, a duplicate with high scores and a distinct pair with low ones, keep the fit
# defined and pointing the right way when the real labels are few or all alike.
PRIOR_FEATURES = np.array([[2.0, 2.0, 2.0, 0.0, 0.0], [-2.0, -2.0, -2.0, 0.0, 0.0]])
PRIOR_ANSWERS = np.array([True, False])


def duplicate_chance(jaccard: np.ndarray, cosine: np.ndarray, eligible: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """`float64[n]`: ridge logistic regression on the score ranks, fitted to every label given."""
    features = _features(jaccard, cosine, eligible)
    labelled = labels != NONE
    examples = np.vstack([features[labelled], PRIOR_FEATURES])
    answers = np.concatenate([labels[labelled] == DUPLICATE, PRIOR_ANSWERS])
    blend, _ = _fit(examples, answers, BLEND_RIDGE)
    # The ridge that steadies the blend of scores also flattens the curve, so its slope is fitted again.
    (slope,), intercept = _fit(examples @ blend[:, None], answers, SLOPE_RIDGE)
    return expit(features @ blend * slope + intercept)


def _fit(examples: np.ndarray, answers: np.ndarray, ridge: float) -> tuple[np.ndarray, float]:
    model = LogisticRegression(C=1 / ridge, solver="newton-cholesky").fit(examples, answers)
    return model.coef_[0], model.intercept_[0]


def _features(jaccard: np.ndarray, cosine: np.ndarray, eligible: np.ndarray) -> np.ndarray:
    lexical, semantic = ndtri(shares_below(jaccard)), ndtri(shares_below(cosine))
    missing = np.isnan(semantic)
    semantic = np.where(missing, lexical, semantic)
    return np.column_stack([lexical, semantic, np.maximum(lexical, semantic), missing, ~eligible])
