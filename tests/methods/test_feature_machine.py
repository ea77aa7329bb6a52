import numpy as np
import pytest
from scipy.linalg import sqrtm
from sklearn.linear_model import Ridge

from lrh_core.methods import feature_machine


def test_each_round_is_ridge_on_stretched_inputs_and_then_the_root_of_the_gradients_outer_product():
    draws = np.random.default_rng(0)
    x = draws.standard_normal((60, 5))
    y = x @ draws.standard_normal((5, 7)) + draws.standard_normal((60, 7))
    matrix = np.eye(5)
    for ours in feature_machine.fit(x, y, 0.3, 4):
        assert ours == pytest.approx(matrix, abs=1e-8)
        slopes = sqrtm(matrix) @ Ridge(0.3 * len(x), fit_intercept=False).fit(x @ sqrtm(matrix), y).coef_.T
        matrix = sqrtm(slopes @ slopes.T)
        matrix *= 5 / matrix.trace()
