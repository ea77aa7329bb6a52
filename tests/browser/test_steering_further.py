import pytest
from playwright.sync_api import expect

from tests.browser import actions as do

pytestmark = pytest.mark.browser


@pytest.mark.thorough
def test_mixing_colouring_and_asking(visit, app):
    page = visit(app, "steer?steer_method=means&tokens=8&strength=0")
    unsteered = do.written(page).inner_text()
    do.finished(page)
    page.get_by_text("Mix in other concepts").click()
    for label, option in [("A second concept", "Topic"), ("Its class", "music"), ("A third concept", "Size")]:
        do.finished(page)
        do.choose(page, label, option)
    expect(page.get_by_text("From “tiny” (−) to “huge” (+)")).to_be_visible()
    do.finished(page)
    assert do.written(page).inner_text() != unsteered == page.get_by_test_id("unsteered-text").inner_text()

    page.get_by_text("Colour by reading").click()
    expect(page.get_by_test_id("steered-text").locator(".lab-token").first).to_be_attached()
    page.get_by_text("Compare with just asking").click()
    expect(page.get_by_test_id("asked-text")).to_have_count(2)
    expect(page.get_by_test_id("asking")).to_contain_text("asking moves the concept score")

    page.get_by_text("Advanced").click()
    do.finished(page)
    do.choose(page, "Layers to steer", "3")
    page.keyboard.press("Escape")
    page.get_by_text("Clamp: set the reading").click()
    expect(page.get_by_text("The push is made at layer 3.")).to_be_visible()
    do.finished(page)


@pytest.mark.thorough
def test_an_exported_direction_imports_in_its_own_model_only(visit, app):
    page = visit(app, "steer?steer_method=means&strength=0&concept=tense&layers=[2,3]&tokens=6")
    do.slider(page).press("End")
    text = do.written(page).inner_text()
    page.get_by_text("Save or export this direction").click()
    content = do.download(page, "GGUF")
    query = page.url.partition("?")[2].replace("concept=tense", "concept=truth")

    other = visit(app, f"steer?{query}&prompt={page.get_by_role('textbox', name='The start of').input_value()}")
    other.get_by_text("Import a direction").click()
    do.upload(other, "wrong.gguf", b"GGUF nonsense")
    expect(other.get_by_test_id("problem")).to_contain_text("not a direction")
    do.upload(other, "tense.gguf", content)
    expect(other.locator(".lab-ends")).to_contain_text("present →")
    do.slider(other).press("End")
    assert do.written(other).inner_text() == text
    do.choose(other, "Model", "tiny-bert")
    expect(other.get_by_test_id("problem")).to_contain_text("made in tiny-llama")


@pytest.mark.thorough
def test_baking_twice_makes_one_copy_and_chosen_neurons_have_their_own_link(visit, app, app_home):
    page = visit(app, "steer?steer_method=means&strength=0&concept=tense&layers=[2,3]&tokens=6")
    page.get_by_text("Save or export this direction").click()
    page.get_by_role("button", name="Bake it").dblclick()
    expect(page.get_by_test_id("baked")).to_contain_text("tense-present-tiny-llama-1")
    do.press(page, "Bake it")
    do.finished(page)
    assert [path.parent.name for path in app_home.glob("baked/*/config.json")] == ["tense-present-tiny-llama-1"]
    page = visit(app, "probe?concept=tense&probing=neurons")
    expect(page.get_by_role("heading", name="Chosen neurons of all layers")).to_be_visible()
