import pytest

from lrh_core.errors import LabError
from lrh_core.runtime.local.queue import CAPACITY, FairQueue, Urgency
from lrh_core.runtime.steps import QUEUED, Progress


class Bench:
    """A queue on a clock that only the jobs move: each step takes 0.1 s."""

    def __init__(self):
        self.now = 0.0
        self.ended = {}
        self.stages = {}
        self.queue = FairQueue(self.report, lambda: self.now)

    def report(self, kind, number, content):
        if kind != "progress":
            self.ended[number] = self.now, content
        else:
            self.stages[number] = content.stage

    def job(self, steps, error=None):
        for _ in range(steps):
            self.now += 0.1
            yield Progress("Working")
        if error:
            raise error

    def run(self):
        while self.queue:
            self.queue.step()
        return list(self.ended)


@pytest.fixture
def bench():
    return Bench()


def test_a_long_job_does_not_hold_up_someone_elses_short_one(bench):
    bench.queue.add(1, "ann", bench.job(1000))
    bench.queue.add(2, "ben", bench.job(5))
    assert bench.queue.places() == {1: 0, 2: 1}
    bench.run()
    assert bench.ended[2][0] < 1.5


def test_many_jobs_give_a_visitor_no_more_turns(bench):
    for number in range(10):
        bench.queue.add(number, "ann", bench.job(30))
    bench.queue.add(10, "ben", bench.job(30))
    assert bench.run()[0] == 10
    assert bench.ended[10][0] < 8


def test_patient_work_waits_for_its_own_visitor_and_idle_work_for_everyone(bench):
    bench.queue.add(1, "ann", bench.job(5), Urgency.IDLE)
    bench.queue.add(2, "ben", bench.job(30))
    bench.queue.add(3, "ben", bench.job(5), Urgency.PATIENT)
    assert bench.queue.places() == {2: 0, 3: 0}
    assert bench.run() == [2, 3, 1]


def test_a_cancelled_job_takes_no_further_step(bench):
    bench.queue.add(1, "ann", bench.job(30))
    bench.queue.cancel(1)
    assert (bench.run(), bench.now) == ([], 0.1)


def test_failures_become_plain_messages_and_others_go_on(bench):
    bench.queue.add(1, "ann", bench.job(2, LabError("Choose another.")))
    bench.queue.add(2, "ann", bench.job(2, KeyError("secret")))
    bench.queue.add(3, "ben", bench.job(9))
    bench.run()
    assert bench.ended[1][1] == "Choose another."
    assert "Try again" in bench.ended[2][1]
    assert "secret" not in bench.ended[2][1]
    assert bench.ended[3][1] is None


def test_a_job_that_many_wait_for_gets_all_their_turns_and_outlives_its_first_owner(bench):
    bench.queue.add(1, "ann", bench.job(30))
    bench.queue.add(2, "ben", bench.job(30))
    for visitor in ("cai", "dev", "eva"):
        bench.queue.join(2, visitor)
    assert (bench.queue.places(), bench.queue.visitors) == ({1: 0, 2: 1}, 5)
    bench.queue.leave(2, "ben")
    assert bench.run() == [2, 1]
    assert bench.ended[2][0] < 4.5


def test_a_crowd_that_waits_patiently_takes_one_turn_between_them(bench):
    bench.queue.add(1, "first", bench.job(100), Urgency.PATIENT)
    for visitor in range(20):
        bench.queue.join(1, str(visitor), Urgency.PATIENT)
    bench.queue.add(2, "ben", bench.job(15))
    assert bench.run() == [2, 1]
    assert bench.ended[2][0] < 3.5


def test_a_newcomer_has_a_turn_before_those_who_have_had_one(bench):
    for number in range(10):
        bench.queue.add(number, str(number), bench.job(100))
    for _ in range(40):
        bench.queue.step()
    arrived = bench.now
    bench.queue.add(10, "ben", bench.job(3))
    assert bench.run()[0] == 10
    assert bench.ended[10][0] - arrived < 0.5


def test_past_capacity_jobs_begin_in_the_order_of_their_places(bench):
    under_way, begun, most = set(), [], 0

    def job(number):
        nonlocal most
        yield Progress("Starting")
        begun.append(number)
        under_way.add(number)
        most = max(most, len(under_way))
        yield from bench.job(10)
        under_way.remove(number)

    crowd = range(3 * CAPACITY)
    for number in crowd:
        bench.queue.add(number, str(number), job(number))
    while len(begun) < CAPACITY:
        bench.queue.step()
    bench.queue.step()
    assert [bench.stages[number] for number in crowd[CAPACITY:]] == [QUEUED] * 2 * CAPACITY
    assert bench.queue.places() == {number: number for number in crowd}
    assert len(bench.run()) == len(crowd)
    assert (begun, most) == ([*crowd], CAPACITY)


def test_a_room_full_of_large_jobs_keeps_nobody_out_for_long(bench):
    for number in range(CAPACITY):
        bench.queue.add(number, str(number), bench.job(300))
    bench.queue.add(CAPACITY, "ben", bench.job(2))
    assert bench.run()[0] == CAPACITY
    assert bench.ended[CAPACITY][0] < 4 * CAPACITY
