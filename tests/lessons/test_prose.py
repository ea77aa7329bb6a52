import pytest

from benchmarks.lessons import answer_key, paper_cell
from lrh_core.errors import LabError
from lrh_core.lessons import course, runner
from lrh_core.lessons.lesson import Check
from lrh_core.lessons.relations.run import TEMPLATES
from lrh_core.lessons.shared import tables
from lrh_core.models.hub.catalog import DEFAULT_MODEL, LISTED
from lrh_core.paths import APP_ROOT
from lrh_core.server.policy import Policy
from lrh_core.ui.session.choices import every_choice


@pytest.mark.parametrize("lesson", list(map(course.lesson, course.SLUGS)), ids=course.SLUGS)
def test_a_lesson_has_the_shape_of_all_and_under_400_words(lesson):
    prose = [lesson.question, lesson.intro, lesson.paper, lesson.ours, lesson.control, lesson.differs]
    prose += [one.text for one in lesson.captions] + [one.claim for one in lesson.rule]
    prose += [text for one in (lesson.prediction, *lesson.quiz) for text in (one.ask, *one.options, one.why)]
    assert len(" ".join(prose).split()) < 400
    assert len(lesson.prediction.options) == len(lesson.quiz) == 2
    assert all(one.why and one.options[one.answer] for one in lesson.quiz)
    assert 1 <= len(lesson.settings({})) <= 2
    assert any(one.control for one in lesson.captions)
    assert set(lesson.terms) <= set(course.glossary())
    assert set(lesson.tool.settings) <= {*every_choice(), "transcript"}
    assert lesson.sources
    assert course.picture_file(lesson.slug).stat().st_size < 30_000


def test_every_relation_has_a_template_and_can_be_chosen():
    assert tuple(tables.grouped("relations")) == tuple(TEMPLATES) == course.lesson("relations").controls[0].options


def test_the_docs_hold_every_lesson_and_the_current_answers():
    page = (APP_ROOT / "docs" / "lessons.md").read_text("utf-8")
    for lesson in map(course.lesson, course.SLUGS):
        assert f"| `{lesson.slug}` | {paper_cell(lesson)} |" in page
    assert answer_key() in page


def test_a_larger_model_is_named_only_where_it_is_needed():
    assert "SmolLM2 360M" in runner.too_small(course.lesson("truth"), DEFAULT_MODEL, None)
    assert runner.too_small(course.lesson("circles"), "openai-community/gpt2", None) is None
    assert runner.too_small(course.lesson("directions"), "distilbert/distilgpt2", None) is None


def test_the_partner_is_another_model_on_offer():
    assert runner.partner(DEFAULT_MODEL, list(LISTED)) == "distilbert/distilgpt2"
    assert runner.partner("distilbert/distilgpt2", list(LISTED)) == DEFAULT_MODEL
    with pytest.raises(LabError, match="Ask the host"):
        runner.partner(DEFAULT_MODEL, [DEFAULT_MODEL])


def test_a_default_classroom_has_a_partner_but_offers_one_model():
    room = Policy(classroom=True)
    assert (room.models, runner.partner(DEFAULT_MODEL, room.partners)) == ((DEFAULT_MODEL,), "distilbert/distilgpt2")
    assert Policy(classroom=True, chosen=("gpt2",)).partners == ("gpt2",)


def test_a_near_miss_is_not_rounded_up_to_the_bound():
    check = Check("", "x", at_least=0.05)
    assert [check.measured(x) for x in (0.0463, 0.052, -0.02, -0.001)] == ["4.6%", "5%", "−2%", "0%"]
