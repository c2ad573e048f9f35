"""What the manual says about permutes on an Ethos-U55, against Vela itself."""

import collections

import answers
import delegate_cases as cases
import large_cases
import pytest


def are_placed(*permutes):
    return all(answer == answers.PLACED for answer in answers.answers_of(answers.SURVEYS["ethos-u55"][0], permutes))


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
    assert are_placed(case) == placed
    assert (verdicts["ethos-u55"] == "accepted") == placed
    assert (verdicts[f"ethos-u55:{rules}"] == "accepted") != placed


def test_vela_places_the_ways_round_a_refused_permute():
    def numbers(text):
        return [int(number) for number in text.split(",")]

    ways = collections.defaultdict[str, list[dict]](list)
    for case in cases.seeded(large_cases.permute, 600):
        verdicts = cases.verdicts(case)
        if "ethos-u55:split" in verdicts:
            largest = numbers(verdicts["ethos-u55:split"].split()[-1])
            last = [(size - 1) % piece + 1 for size, piece in zip(case["input"], largest, strict=True)]
            ways["split"] += [case | {"input": piece} for piece in (largest, last)]
        if "ethos-u55:merge" in verdicts:
            words = verdicts["ethos-u55:merge"].split()
            ways["merge"].append(case | {"input": numbers(words[2]), "axes": numbers(words[-1])})
    assert ways["split"] and ways["merge"] and are_placed(*ways["split"], *ways["merge"])
