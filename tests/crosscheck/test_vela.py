"""Compiles single operators with Vela, and compares where they land with the verdicts. Run with -s for the counts."""

import collections

import delegate_cases as cases
import pytest
from vela_models import compile_case

UPSTREAM = ["element_count", "axis_product", "executorch_1_5"]


@pytest.mark.parametrize("npu", ["u55", "u85"])
@pytest.mark.parametrize(
    ("make", "count"), [(cases.permute, 600), (cases.view, 150), (cases.conv, 250), (cases.pool, 200)]
)
def test_vela_places_all_that_is_accepted(make, count, npu):
    tally = collections.Counter[tuple[str, str]]()
    wrong = []
    for case in cases.seeded(make, count):
        verdicts = cases.verdicts(case)
        outcome = verdicts[f"ethos-{npu}"].split()[0]
        placed, log = compile_case(case, npu)
        tally[outcome, "placed" if placed else "not placed"] += 1
        # Transposes and reshapes are predicted exactly. A rejection is too, unless by a TOSA limit: Vela skips those.
        unsure = outcome == "needs" or "rejected by tosa." in verdicts[f"ethos-{npu}"]
        exact = make in (cases.permute, cases.view) or not unsure
        if exact and placed != (outcome == "accepted"):
            wrong.append((" ".join(cases.command_line(case)), outcome, log[-100:]))
        for rules in UPSTREAM if npu == "u55" else []:
            taken = verdicts[f"ethos-u55:{rules}"] == "accepted"
            tally[rules, "needlessly refuses"] += outcome == "accepted" and placed and not taken
            tally[rules, "wrongly accepts"] += taken and not placed
    print(f"\n{make.__name__} on {npu}:", *(f"{' '.join(key)}: {n};" for key, n in sorted(tally.items())))
    assert not wrong


@pytest.mark.parametrize(
    ("rules", "shape", "axes", "dtype", "placed"),
    [
        ("axis_product", [4, 5], [1, 0], "i32", True),
        ("axis_product", [65537, 2], [1, 0], "i32", False),
        ("axis_product", [300, 300, 2, 2], [0, 2, 3, 1], "i8", False),
        ("executorch_1_5", [1, 3, 257, 256], [0, 2, 3, 1], "i8", True),
        ("executorch_1_5", [1, 2, 2, 16385], [0, 2, 1, 3], "i32", False),
    ],
)
def test_vela_contradicts_upstream_where_the_manual_says_so(rules, shape, axes, dtype, placed):
    case = {"operator": "permute", "input": shape, "axes": axes, "dtype": dtype}
    verdicts = cases.verdicts(case)
    assert compile_case(case, "u55")[0] == placed
    assert (verdicts["ethos-u55"] == "accepted") == placed
    assert (verdicts[f"ethos-u55:{rules}"] == "accepted") != placed


def test_vela_places_the_ways_round_a_refused_permute():
    def numbers(text):
        return [int(number) for number in text.split(",")]

    tally = collections.Counter[str]()
    for case in cases.seeded(cases.permute, 600):
        verdicts = cases.verdicts(case)
        if "ethos-u55:split" in verdicts:
            largest = numbers(verdicts["ethos-u55:split"].split()[-1])
            last = [(size - 1) % piece + 1 for size, piece in zip(case["input"], largest, strict=True)]
            assert all(compile_case({**case, "input": piece}, "u55")[0] for piece in (largest, last)), case
            tally["split"] += 1
        if "ethos-u55:merge" in verdicts:
            words = verdicts["ethos-u55:merge"].split()
            assert compile_case({**case, "input": numbers(words[2]), "axes": numbers(words[-1])}, "u55")[0], case
            tally["merged"] += 1
    print("\nways round:", dict(tally))
    assert tally["split"] > 0 and tally["merged"] > 0
