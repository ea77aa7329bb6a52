"""The lessons as a path, and the glossary."""

import streamlit as st

from lrh_core.lessons import course
from lrh_core.models.hub.catalog import title
from lrh_core.ui.blocks import text
from lrh_core.ui.lessons import lesson_page
from lrh_core.ui.shell import navigation

lessons = {slug: course.lesson(slug) for slug in course.SLUGS}
minutes = round(sum(lesson.minutes for lesson in lessons.values()), -1)
st.title("A course in linear representations", anchor=False)
st.markdown(
    f"Each of these {len(lessons)} lessons reruns a published finding on your own computer. You predict, the model "
    "answers, and a stated rule decides whether the finding holds. Sometimes it does not, and that is a result too. "
    f"You need no mathematics. The whole path takes about {minutes} minutes."
)
for part, slugs in course.PATH.items():
    text.heading(part)
    for column, lesson in zip(st.columns(len(slugs), border=True), map(lessons.__getitem__, slugs), strict=True):
        with column:
            seen = lesson.slug in lesson_page.finished()
            label = f"**{course.SLUGS.index(lesson.slug) + 1}\\. {lesson.title}**"
            st.page_link(
                navigation.lesson(lesson.slug),
                label=label,
                icon=f":material/{'check_circle' if seen else 'play_circle'}:",
            )
            text.plain(lesson.question)
            needs = "trains as you watch" if lesson.live else "needs no download"
            text.small(f"{lesson.minutes} min · {'made for ' + title(lesson.model) if lesson.model else needs}")

text.heading("Glossary")
lesson_page.glossary(tuple(course.glossary()))
