import numpy as np
import pytest
from scipy.special import expit

from pairsift.models.gaussian_process import fit_posterior

ERROR_RATE = 0.03


def sampled_mean(covariance, log_odds, positive, counted):
    """The posterior mean by importance sampling, given the `counted` labels."""
    draws = np.random.default_rng(0).multivariate_normal(np.zeros(len(log_odds)), covariance, 200_000)
    chances = ERROR_RATE + (1 - 2 * ERROR_RATE) * expit(log_odds + draws)
    likelihood = np.where(positive, chances, 1 - chances)[:, counted].prod(axis=1)
    return likelihood @ draws / likelihood.sum()


@pytest.mark.parametrize("seed", range(4))
def test_the_fit_agrees_with_sampling(seed):
    rng = np.random.default_rng(seed)
    traits = rng.random((5, 3))
    covariance = traits @ traits.T + np.eye(5)
    log_odds, positive = rng.normal(0, 1.5, 5), rng.random(5) < 0.5
    posterior = fit_posterior(covariance, log_odds, positive, ERROR_RATE)

    everything = np.full(5, True)
    assert covariance @ posterior.weights == pytest.approx(
        sampled_mean(covariance, log_odds, positive, everything), abs=0.1
    )
    without_first = sampled_mean(covariance, log_odds, positive, np.arange(5) > 0)
    assert posterior.held_out[0] == pytest.approx(without_first[0], abs=0.1)


def test_a_label_against_all_odds_is_taken_for_a_slip():
    def shift(log_odds):
        return fit_posterior(np.eye(1), np.array([log_odds]), np.array([True]), ERROR_RATE).weights[0]

    assert shift(-12) < 0.01 < 0.4 < shift(-2)
