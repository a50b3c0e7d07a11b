import numpy as np
import pytest
from scipy import stats

from treewise.analysis.significance import estimate, holm, resampling_weights

EXAMPLES = 300


def weights(examples, resamples):
    return np.concatenate(list(resampling_weights(examples, resamples)))


def simulated_gains(trials, seeds, system_sd, seed_sd, advantage=0.0):
    """Examples vary in difficulty, systems in what they find hard, and seeds in overall skill."""
    generator = np.random.default_rng(1)
    shares = 100 * weights(EXAMPLES, 200).T / EXAMPLES

    def accuracies(ease):
        skill = ease + generator.normal(0, system_sd, EXAMPLES)
        skill = skill + generator.normal(0, seed_sd, (seeds, 1))
        return (skill + generator.normal(size=(seeds, EXAMPLES)) > 0) @ shares

    for _ in range(trials):
        ease = generator.normal(0.5, 1.5, EXAMPLES)
        yield estimate([accuracies(ease + advantage), -accuracies(ease)], EXAMPLES)


@pytest.mark.parametrize(
    ("seeds", "system_sd", "seed_sd"),
    [(1, 1, 0), (3, 0, 0), (3, 1, 0), (3, 1, 0.2), (3, 0, 1), (5, 1, 0.2)],
)
def test_a_true_null_is_rejected_about_one_time_in_twenty(seeds, system_sd, seed_sd):
    p = np.array([gain.p_value() for gain in simulated_gains(2000, seeds, system_sd, seed_sd)])
    # Where runs differ only by chance on single examples, the test errs on the safe side.
    assert (0.02 if system_sd or seed_sd else 0.002) < (p < 0.05).mean() < 0.07
    assert (p < 0.005).mean() < 0.015  # correction relies on the tail


def test_a_planted_gain_is_found_even_among_fifty_comparisons():
    gains = list(simulated_gains(300, 3, 1, 0.05, advantage=0.8))
    assert np.mean([holm([gain.p_value()] + [0.5] * 49)[0] < 0.05 for gain in gains]) > 0.8
    truth = 100 * np.diff(stats.norm.cdf([0.5, 1.3], scale=np.sqrt(1.5**2 + 2 + 0.05**2)))[0]
    assert 0.91 < np.mean([gain.interval[0] < truth < gain.interval[1] for gain in gains]) < 0.99


def test_seeds_that_agree_by_luck_do_not_narrow_the_interval():
    generator = np.random.default_rng(0)
    right = generator.permuted(np.tile(np.arange(EXAMPLES) < 240, (6, 1)), axis=1)
    first, second = np.split(right @ weights(EXAMPLES, 200).T / EXAMPLES, 2)
    by_examples_alone = (first - second).mean(axis=0)[1:].std(ddof=1)
    assert estimate([first, -second], EXAMPLES).error >= 0.999 * by_examples_alone > 0


def test_without_example_noise_it_is_welchs_test():
    first, second = np.array([81.0, 83.5, 82.2]), np.array([80.1, 80.9, 79.0, 80.4])
    gain = estimate([np.tile(first, (9, 1)).T, -np.tile(second, (9, 1)).T], 1000)
    expected = stats.ttest_ind(first, second, equal_var=False)
    assert gain.p_value() == pytest.approx(expected.pvalue)
    assert gain.interval == pytest.approx(tuple(expected.confidence_interval()))
    assert gain.seeds == 3


def test_no_difference_and_too_few_examples_are_not_significant():
    assert estimate([np.zeros((3, 50))], 100).p_value() == 1
    assert estimate([np.full((3, 50), 100.0)], 4).p_value() == stats.binomtest(4, 4).pvalue


def test_a_large_test_set_is_resampled_in_bounded_blocks():
    blocks = [block.shape for block in resampling_weights(500_000, 10)]
    assert sum(rows for rows, _ in blocks) == 11
    assert max(rows for rows, _ in blocks) <= 4


def test_holm_matches_a_worked_case():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([]) == []
