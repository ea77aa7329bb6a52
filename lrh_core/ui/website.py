"""Building a website from the app, with the concept as it is on screen."""

from dataclasses import replace

import streamlit as st

from lrh_core.data.kinds import TEXT
from lrh_core.export import findings, redaction
from lrh_core.export.site import contents, output, runtime
from lrh_core.runtime import keys
from lrh_core.ui.blocks import disclosure, text
from lrh_core.ui.session import state
from lrh_core.ui.shell import concepts, jobs, models
from lrh_core.ui.steer import handle


def panel(on_screen: findings.Request) -> None:
    data = concepts.dataset()
    shown = "the stage and a page for this concept" if on_screen.steer else "a page for this concept"
    text.small(
        f"A website that needs no install: {shown}, with the settings that are on screen, and a page for each "
        "built-in concept. The first one takes several minutes, so stay on this page."
    )
    with_examples = redaction.is_own(data) and disclosure.with_examples("website", data)
    lessons = st.toggle("With the course, which takes longer and asks before it downloads models", key="site-lessons")
    with_model = f"With the model, so that visitors can type their own text (it first downloads {runtime.MEGABYTES} MB)"
    request = replace(
        site_request(on_screen, lessons, with_examples), live=st.toggle(with_model, True, key="site-live")
    )
    # A drag of the slider while the website is being built must not start it again.
    wanted = keys.key(replace(request, on_screen=on_screen.opening_at(strength=None, layer=None)), named=True)
    steering = state.session().steer
    position = handle.at_download()

    def build() -> None:
        handle.heard()
        steering.website = wanted, position()

    if steering.website is None or steering.website[0] != wanted:
        steering.website = None
        st.button("Build the website", type="primary", on_click=build)
        return
    _, opening = steering.website
    request = replace(request, on_screen=on_screen.opening_at(opening.strength, opening.layer))
    archive = jobs.wait(output.zipped, request, patient=True)
    label = "Download the website, with your examples" if with_examples else "Download the website"
    text.file_button(label, "linear-lab-website.zip", archive.__bytes__, type="primary")
    text.small("Unpack it, and open index.html. To publish it, put all its files on any web host.")


def site_request(on_screen: findings.Request, lessons: bool, with_examples: bool) -> contents.Request:
    """The start of a text that the visitor typed is given to the built-in concepts too."""
    options = on_screen.steer.options if on_screen.steer else None
    typed = options.prompts if options else None
    return contents.Request(
        datasets=(concepts.dataset(),),
        prompts=(typed,) if typed and isinstance(typed, str) else (),
        lessons=lessons,
        model=models.named(TEXT.name),
        with_examples=with_examples,
        on_screen=on_screen,
    )
