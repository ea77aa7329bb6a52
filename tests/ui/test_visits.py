from types import SimpleNamespace

from lrh_core.ui.session import visits


def test_work_waits_for_its_own_secret_for_some_hours(monkeypatch):
    visit = visits.Visit(work={"exchanges": ["Hello"]})
    monkeypatch.setattr(visits, "time", SimpleNamespace(time=lambda: 0))
    visits.keep(visit)
    visits.time.time = lambda: 3600 * visits.KEPT_HOURS
    assert visits.resume(visit.secret) is visit
    assert visits.resume("a guess").secret not in ("a guess", visit.secret)
    visits.time.time = lambda: 3600 * visits.KEPT_HOURS + 1
    assert not visits.resume(visit.secret).work
