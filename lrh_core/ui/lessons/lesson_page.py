"""The one shape of every lesson: question, prediction, experiment, control, verdict, and two checks."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from lrh_core.errors import LabError
from lrh_core.lessons import course, running
from lrh_core.lessons.lesson import Lesson
from lrh_core.models.hub.catalog import title
from lrh_core.ui.blocks import components, text
from lrh_core.ui.lessons import lesson_results, lesson_setup
from lrh_core.ui.session import state
from lrh_core.ui.shell import concepts, frame, jobs, models, navigation

_SKIPPED = -1


def show(slug: str) -> None:
    lesson = course.lesson(slug)
    number = course.SLUGS.index(slug) + 1
    model = f" · with {title(models.chosen())}" if lesson.model else ""
    st.html(f'<p class="lab-eyebrow">Lesson {number} of {len(course.SLUGS)} · {lesson.title}{text.escape(model)}</p>')
    st.title(lesson.question, anchor=False)
    st.markdown(lesson.intro)
    with st.expander("Words used here"):
        glossary(lesson.terms)
    with st.container():
        lesson_setup.offer_larger(lesson)
    predicted = _prediction(lesson)
    if predicted is None:
        with suppress(LabError):
            lesson_setup.start_ahead(lesson)
        return

    text.heading("The experiment")
    settings = lesson_setup.controls(lesson)
    with st.container(), frame.section():
        asked = slug, lesson_setup.needed(lesson), lesson_setup.seed(lesson), settings
        preview = partial(lesson_results.watch, lesson) if lesson.live else None
        result: Any = jobs.wait("lesson", running.run, *asked, preview=preview, slowly=lesson.live)
        lesson_results.show(lesson, result, None if predicted == _SKIPPED else predicted)
        finished().add(slug)
        _quiz(lesson)
    _onward(lesson, number)


def finished() -> set[str]:
    """The lessons whose results the visitor has seen."""
    return state.lasting("finished-lessons", set)


def glossary(terms: tuple[str, ...]) -> None:
    st.markdown("\n".join(f"- **{term[0].upper()}{term[1:]}.** {course.glossary()[term]}" for term in terms))


def _prediction(lesson: Lesson) -> int | None:
    made: dict[str, int] = state.lasting("predictions", dict)
    question = lesson.prediction
    chosen = made.get(lesson.slug)
    with st.container(border=True, key="prediction"):
        st.markdown(f"**Predict first.** {question.ask}")
        with st.container(horizontal=True, vertical_alignment="center"):
            if chosen is None:
                for at, option in enumerate(question.options):
                    st.button(option, type="primary", on_click=made.__setitem__, args=(lesson.slug, at))
                st.button("Just show me", type="tertiary", on_click=made.__setitem__, args=(lesson.slug, _SKIPPED))
            else:
                text.small("No prediction made." if chosen == _SKIPPED else f"You said: “{question.options[chosen]}”.")
    return chosen


@st.fragment
def _quiz(lesson: Lesson) -> None:
    text.heading("Check yourself")
    for number, (column, question) in enumerate(zip(st.columns(2, gap="medium"), lesson.quiz, strict=True)):
        with column:
            chosen = st.radio(question.ask, question.options, None, key=f"quiz-{lesson.slug}-{number}")
            if chosen == (right := question.options[question.answer]):
                text.box("good", question.why, "Right.", "answer")
            elif chosen:
                text.box("warning", f"The answer is “{right}”. {question.why}", "Not quite.", "answer")


def _onward(lesson: Lesson, number: int) -> None:
    with st.container(border=True, key="onward"):
        with st.container(horizontal=True, vertical_alignment="center"):
            following = course.SLUGS[number] if number < len(course.SLUGS) else None
            label = f"Next: {course.lesson(following).title}" if following else "Back to the course"
            navigation.onward(label, following or "course")
            if st.button(lesson.tool.label, icon=":material/science:", key="open-tool"):
                _open_tool(lesson)
            with st.container(width=120):
                components.mount("copy")
        cited = (f"[{source.title}]({source.url})" if source.url else source.title for source in lesson.sources)
        st.caption(f"**Source:** {'; '.join(cited)}.  \n**Data:** {lesson.data}")


def _open_tool(lesson: Lesson) -> None:
    """The lesson's datasets join the visitor's own, and take no name that one of those has."""
    names = []
    for data in lesson.datasets():
        name = data.name
        while concepts.own().get(name, data).fingerprint != data.fingerprint:
            name += " (lesson)"
        concepts.own()[name] = replace(data, name=name)
        names.append(concepts.OWN + name)
    given = {name: value.format(**lesson_setup.chosen(lesson)) for name, value in lesson.tool.settings.items()}
    concepts.choose(given.pop("concept", names[0] if names else concepts.chosen()))
    usual = {"layer": None, "pooling": "mean", "method": "logistic", "others": tuple(names[1:]) or None}
    state.choose(**usual | given)
    st.switch_page(navigation.FILES[lesson.tool.page])
