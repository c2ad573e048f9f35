"""Puts seeded operators to the real toolchains. Run with -s for the counts."""

import collections
import os

import answers
import delegate_cases as cases
import pytest

SEED = os.environ.get("TENLAY_SEED", "unseen")


@pytest.mark.parametrize("target", answers.SURVEYS)
def test_the_toolchain_places_all_that_is_accepted(target):
    is_quick = target.startswith("ethos") and not target.endswith("executorch")
    surveyed = answers.survey(target, answers.SURVEYS[target][1], 40 if is_quick else 20, SEED)
    wrong, needless = [], collections.Counter[str]()
    for case, answer in surveyed:
        verdict = cases.verdicts(case)[target]
        if verdict == "accepted" and answer != answers.PLACED:
            wrong.append((" ".join(cases.command_line(case)), answer))
        if verdict != "accepted" and answer == answers.PLACED:
            needless[verdict.partition(":")[0].split()[-1]] += 1
    placed = sum(answer == answers.PLACED for _, answer in surveyed)
    print(f"\n{target}: {placed} placed of {len(surveyed)}; {len(wrong)} wrongly accepted; refused: {dict(needless)}")
    assert not wrong
    assert 0 < placed < len(surveyed)
    # Lowering does not run the Cortex-M kernels, which refuse a contiguous image.
    assert needless.total() - needless["cm.layout.legacy"] <= len(surveyed) / 10
