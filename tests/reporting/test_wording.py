"""No answer's words contradict its numbers, as they are or as they are printed."""

import re
from types import SimpleNamespace

from hypothesis import example, given, settings
from hypothesis import strategies as st

from treewise.analysis.rule import Evidence, judge
from treewise.kernel.intervals import Gain
from treewise.reporting.wording import conclusion

FLAWS = ["leakage", "not-converged", "model-failed", "too-few-seeds", "control", "wide"]
MARGINS = [0.25, 1.0, 4.0]
NEAR_A_LINE = st.builds(float.__add__, st.sampled_from([0.0, *MARGINS]), st.floats(-0.06, 0.06))
FIGURES = st.lists(st.floats(-100, 100) | NEAR_A_LINE, min_size=3, max_size=3)
# What each phrase claims, of the interval's ends and the margin.
CLAIMS = {
    "Syntax hurts": lambda low, high, margin: high < 0,
    "Syntax helps": lambda low, high, margin: low > 0 and high >= margin,
    "by more than the margin": lambda low, high, margin: low > margin,
    "by no more than the margin": lambda low, high, margin: low <= margin,
    "less than the margin": lambda low, high, margin: high < margin,
    "It is real": lambda low, high, margin: low > 0,
    "may cost up to": lambda low, high, margin: low <= 0 and high >= margin,
}
SAID = {
    "helps": "Syntax helps",
    "hurts": "Syntax hurts",
    "no-meaningful-effect": "less than the margin",
    "undecided": "Undecided",
}


@settings(max_examples=600, derandomize=True, deadline=None)
@given(
    FIGURES,
    st.sampled_from(MARGINS),
    st.booleans(),
    st.none() | st.sampled_from(FLAWS),
    st.booleans(),
)
@example([-1.7, 1.4, 4.5], 4.0, False, None, False)
@example([0.04, 0.5, 0.96], 1.0, True, None, False)
@example([-0.002, 1.958, 3.918], 1.0, True, None, False)
@example([-3.0, -2.0, -1.0], 1.0, True, None, True)
@example([2.0, 3.0, 4.0], 1.0, True, "wide", True)
def test_the_words_follow_the_numbers(figures, margin, beats_control, flaw, is_held_out):
    low, value, high = sorted(figures)
    gain, flaws = Gain(value, low, high), {flaw: "It is flawed."} if flaw else {}
    evidence = Evidence(gain, margin, beats_control, flaws, can_hurt=not is_held_out)
    words = ("a parser", "an estimated") if is_held_out else ()  # as the quick test has them
    (outcome, reason), text = judge(evidence), conclusion(evidence, "F1", *words)

    pattern = r"The gain from [a-z ]+ (\S+) points of F1 \(95% interval (\S+) to (\S+)\)"
    shown_value, *shown_ends = map(float, re.match(pattern, text).groups())
    assert shown_ends[0] <= shown_value <= shown_ends[1]
    assert abs(shown_value - value) < 0.051
    for phrase, holds in CLAIMS.items():
        if phrase in text:
            assert holds(low, high, margin), text
            assert holds(*shown_ends, margin), text
    assert [answer for answer, phrase in SAID.items() if phrase in text] == [outcome]
    assert (reason is None) == (outcome != "undecided")
    assert reason == flaw or not flaw
    assert beats_control or outcome != "helps"
    assert (outcome == "hurts") == (high < 0 and not flaw and not is_held_out)
    if reason == "wide" and not flaw:
        cost, most = re.search(r"cost up to (\S+), or gain up to (\S+)\.", text).groups()
        assert [-float(cost), float(most)] == shown_ends


def test_of_several_flaws_the_cause_is_the_reason():
    gain = SimpleNamespace(value=5, interval=(4, 6))
    flaws = dict.fromkeys(["too-few-seeds", "model-failed", "not-converged"], "")
    assert judge(Evidence(gain, 1, flaws=flaws)) == ("undecided", "not-converged")
    assert judge(Evidence(None, 1)) == ("undecided", "missing-arm")
