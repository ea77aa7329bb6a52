from dataclasses import replace

import pytest

from lrh_core.data.checkup import check_up, require_enough
from lrh_core.data.inference.build import dataset_from_lists, dataset_from_rows
from lrh_core.errors import LabError

HEALTHY = [(f"example number {n}", "ab"[n % 2]) for n in range(100, 160)]


def findings(rows):
    return {finding.kind: finding for finding in check_up(dataset_from_rows("mine", rows))}


def test_a_healthy_dataset_has_no_findings():
    assert findings(HEALTHY) == {}
    require_enough(dataset_from_rows("mine", HEALTHY[:10]))


@pytest.mark.parametrize(
    ("rows", "kind", "level", "words"),
    [
        (HEALTHY[:9], "too_few", "stop", "“b” has 4"),
        (HEALTHY[:4] * 9, "too_few", "stop", "count once"),
        (HEALTHY[:12], "small", "note", "only 6"),
        (HEALTHY[::2], "one_class", "stop", "“a”"),
        (HEALTHY[::2] + HEALTHY[1:13:2], "imbalance", "warning", "only 6"),
        ([*HEALTHY, ("Example  number 100", "a")], "duplicates", "note", "1 duplicate,"),
        ([*HEALTHY, ("example number 100", "b")], "conflict", "warning", "“a” and “b”"),
        (
            [(t + " not" * (c == "a"), c) for t, c in HEALTHY],
            "giveaway",
            "warning",
            "“not” is in 100% of “a”",
        ),
        ([(t * (3 if c == "a" else 1), c) for t, c in HEALTHY], "length", "warning", "54 characters"),
        ([*HEALTHY, ("word " * 300, "a"), ("好" * 300, "b")], "cut", "note", "2 texts"),
        ([(f"text {n}", n / 7) for n in range(9)], "too_few", "stop", "at least 10"),
        ([*[(t, c * 8) for t, c in HEALTHY], ("typo", "a" * 7)], "too_few", "stop", "misspelling"),
    ],
)
def test_each_problem_is_found(rows, kind, level, words):
    finding = findings(rows)[kind]
    assert finding.level == level
    assert words in finding.message


def test_three_pairs_are_told_how_many_are_needed():
    dataset = dataset_from_lists("mine", {"up": "a\nb\nc", "down": "d\ne\nf"}, paired=True)
    with pytest.raises(LabError, match="5 pairs: add 2"):
        require_enough(dataset)


def test_groups_count_once():
    with pytest.raises(LabError, match="has 2"):
        require_enough(replace(dataset_from_rows("mine", HEALTHY), groups=tuple(n // 30 for n in range(60))))


def test_a_constant_target_stops():
    with pytest.raises(LabError, match="same number"):
        require_enough(dataset_from_rows("mine", [(text, 2.5) for text, _ in HEALTHY], numeric=True))


def test_pairs_that_contrast_case_are_not_conflicts():
    dataset = dataset_from_lists("mine", {"lower": "ant\nbee", "upper": "Ant\nBee"}, paired=True)
    assert "conflict" not in {finding.kind for finding in check_up(dataset)}
