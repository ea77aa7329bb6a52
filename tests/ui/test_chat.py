"""What a visitor can do to a chat, with no browser."""

import json
from urllib.parse import urlencode

import pytest

from lrh_core.api.requests import answer
from lrh_core.api.snippets import Snippet
from lrh_core.tools.chat.exchanges import Answer, Exchange, said
from lrh_core.ui.blocks import components
from lrh_core.ui.session import chat_links
from lrh_core.ui.session.chats import ChatWork, GaugeName, Lever
from tests.app_pages import opener

TENSE = GaugeName("tense")


def written(text, **more):
    return Answer(text, model="A model", **more)


@pytest.fixture
def chat():
    return ChatWork((Exchange("One", written("first", seed=3)),))


def test_the_original_stays_beside_every_push_and_comes_back_at_zero(chat):
    for share in (1, -1):
        chat.push(Lever(TENSE, share))
        assert chat.pending.seed == 3
        chat.finish(written(f"pushed {share}"))
    assert (chat.exchanges[0].answer.text, chat.exchanges[0].other.text) == ("pushed -1", "first")
    chat.push(Lever(TENSE, 0))
    assert (chat.exchanges, chat.pending) == ((Exchange("One", written("first", seed=3)),), None)


def test_a_retry_that_fails_or_is_stopped_at_once_loses_no_answer(chat):
    chat.retry()
    assert chat.pending.seed == 4
    chat.finish(None, "No memory")
    assert (said(chat.exchanges), chat.problem) == (("One", "first"), "No memory")


@pytest.mark.parametrize("change", [lambda chat: chat.edit(0, "Two"), ChatWork.start])
def test_what_an_edit_or_a_new_chat_removes_can_be_brought_back(chat, change):
    before = chat.exchanges
    change(chat)
    chat.bring_back()
    assert (chat.exchanges, chat.pending) == (before, None)


def test_a_short_chat_is_in_the_link_and_a_reload_changes_nothing(chat):
    query = chat_links.to_link(chat)
    before = chat.exchanges
    assert (chat_links.bring_in(chat, query, TENSE), chat.exchanges) == ([], before)
    elsewhere = ChatWork()
    chat_links.bring_in(elsewhere, query, TENSE)
    assert chat_links.to_link(elsewhere) == query
    chat.send("word " * 500)
    assert chat_links.to_link(chat) == {}


def test_a_link_to_a_chat_on_steer_keeps_its_turns_their_steering_and_its_push():
    query = {"chat": "1", "history": '["Hi","Oui"]', "pushes": '["+0.30 towards “past”"]', "prompt": "So"}
    chat = ChatWork()
    assert chat_links.holds_a_chat("steer", query)
    chat_links.bring_in(chat, query | {"strength": "-0.4"}, TENSE)
    assert said(chat.exchanges) == ("Hi", "Oui", "So")
    assert (chat.exchanges[0].answer.how_made, chat.pending.strength) == ("Steering: +0.30 towards “past”.", -0.4)


@pytest.mark.parametrize("query", [{"history": "["}, {"history": "[1]"}, {"reading": "dialogue", "dialogue": "Prose"}])
def test_a_damaged_link_says_so_and_leaves_the_chat(chat, query):
    [notice] = chat_links.bring_in(chat, query, TENSE)
    assert "could not be read" in notice and said(chat.exchanges) == ("One", "first")


@pytest.fixture
def page(monkeypatch, tiny):
    """`page.act(...)` does what the widget would, and `page.drawn` is what the widget was last given."""
    actions = []
    drawn = {}
    monkeypatch.setattr(components, "heard", lambda name, event: actions if name == "chat" else None)
    monkeypatch.setattr(components, "mount", lambda name, data=None, *_, **__: name == "chat" and drawn.update(data))
    page = opener(monkeypatch, tiny("llama"))(f"chat?{urlencode({'gauges': json.dumps(['language', 'tense'])})}")

    def act(kind, **more):
        actions.append({"kind": kind, "number": len(actions) + 1, **more})
        return page.run()

    page.act = act
    page.drawn = drawn
    return page


def test_the_code_writes_the_very_answer_that_a_rule_or_a_handle_gave(page, run_code):
    language, tense = (gauge["id"] for gauge in page.drawn["gauges"])
    page.act("send", text="Hello").act("rule", rule=[language, 1, tense, -1])
    page.act("send", text="Le chat dort dans la maison et il est très content.")
    assert page.drawn["exchanges"][1]["answer"]["fired"]
    for _ in range(2):
        snippet = Snippet(page.request)
        result = run_code(snippet.code, snippet.files)
        assert result.to_json() == answer(page.request, None).to_json()
        assert tuple(turn.text for turn in result.turns) == said(page.session.work.chat.exchanges)
        page.act("push", gauge=language, share=-1)


def test_a_new_gauge_reads_the_earlier_turns_and_removing_the_rules_gauge_removes_the_rule(page):
    page.act("send", text="User: Hi\nAssistant: Oui").act("add", text="topic: music")
    language, _, topic = page.drawn["gauges"]
    assert topic["ends"][1] == "music" and topic["id"] in page.drawn["exchanges"][0]["answer"]["means"]
    page.act("rule", rule=[topic["id"], 1, language["id"], 1]).act("remove", gauge=topic["id"])
    assert (page.drawn["rule"], len(page.drawn["gauges"])) == (None, 2)


@pytest.mark.parametrize(
    ("kind", "text", "advice"),
    [("send", "a" * 20_001, "Send a part"), ("send", "word " * 900, "new chat"), ("add", "a vs b vs c", "two")],
    ids=["pasted", "tokens", "concept"],
)
def test_what_cannot_be_done_is_explained(page, kind, text, advice):
    assert advice in page.act(kind, text=text).drawn["problem"]
    assert not page.drawn["writing"]
