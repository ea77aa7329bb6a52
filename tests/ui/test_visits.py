from types import SimpleNamespace

from lrh_core.tools.chat.exchanges import Exchange
from lrh_core.ui.session import visits
from lrh_core.ui.session.chats import ChatWork
from lrh_core.ui.session.work import Work


def chat():
    return Work(chat=ChatWork((Exchange("Hello"),)))


def test_work_waits_for_its_own_secret_for_some_hours(monkeypatch):
    visit = visits.Visit(work=chat())
    monkeypatch.setattr(visits, "time", SimpleNamespace(time=lambda: 0))
    visits.keep(visit)
    visits.time.time = lambda: 3600 * visits.KEPT_HOURS
    assert visits.resume(visit.secret) is visit
    assert visits.resume("a guess").secret not in ("a guess", visit.secret)
    visits.time.time = lambda: 3600 * visits.KEPT_HOURS + 1
    assert not visits.resume(visit.secret).has_work


def test_a_forgotten_visit_stays_gone_though_its_page_is_still_running():
    ours, theirs = (visits.Visit(work=chat(), sessions={name}) for name in ("ours", "theirs"))
    visits.keep(ours)
    visits.keep(theirs)
    assert not visits.resume(ours.handle).has_work
    assert visits.forget([ours.handle, "a guess"]) == {"ours"}
    assert not ours.has_work
    ours.work = chat()
    visits.keep(ours)
    assert not visits.resume(ours.secret).has_work
    assert visits.resume(theirs.secret) is theirs
