import pytest

from lrh_core.runtime.local.cores import spare_cores


@pytest.mark.parametrize(
    ("cores", "others", "spare"), [(2, 0, 2), (2, -0.7, 2), (2, 0.3, 2), (2, 0.7, 1), (2, 2, 1), (8, 2.2, 6)]
)
def test_threads_give_way_to_other_programs(cores, others, spare):
    assert spare_cores(cores, others * 2, 2) == spare
