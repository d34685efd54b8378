from hypothesis import given
from hypothesis import strategies as st

from chaffwall.services.verdicts.evidence.findings import Finding, decide

THRESHOLDS = (0.6, 0.95)
scores = st.floats(0, 1)
findings = st.lists(
    st.builds(Finding, st.just("any"), st.just("any"), st.floats(-12, 3), st.booleans(), st.none()), max_size=6
)


@given(scores, findings)
def test_history_alone_never_rejects_and_the_score_stays_a_probability(score, found):
    verdict, shifted, _, _ = decide(score, found, THRESHOLDS)

    assert 0 <= shifted <= 1
    assert verdict != "spam" or score >= THRESHOLDS[1]
    assert verdict != "ham" or not any(finding.holds for finding in found)


@given(scores, findings)
def test_the_first_finding_that_settles_decides(score, found):
    settling = [Finding("staff", "any", settles="ham"), Finding("list", "any", settles="spam")]

    assert decide(score, found + settling, THRESHOLDS)[0] == "ham"


@given(scores, findings, st.sampled_from([None, "ham", "spam"]), scores, scores)
def test_the_compared_scores_give_the_verdict_under_any_other_thresholds(score, found, settles, one, other):
    found, (hold_from, spam_from) = [*found, Finding("list", "any", settles=settles)], sorted((one, other))

    _, _, hold_score, spam_score = decide(score, found, THRESHOLDS)

    replayed = "spam" if spam_score >= spam_from else "hold" if hold_score >= hold_from else "ham"
    assert replayed == decide(score, found, (hold_from, spam_from))[0]
