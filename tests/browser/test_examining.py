"""Read, Erase and Compare."""

import csv
import io

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect

from lrh_core.data.concepts import load_concept
from tests.browser import actions as do

pytestmark = pytest.mark.browser

AWKWARD = "$5 and $10 *each* <img src=x onerror=alert(1)> :red[x] 😃 你好 \"']"


def test_a_text_is_read_and_stays_text(visit, app):
    page = visit(app, "read?concept=language&more=1")
    page.get_by_role("textbox", name="Type or paste").fill(AWKWARD)
    do.press(page, "Read it")
    expect(page.get_by_test_id("tokens")).to_have_text(AWKWARD)
    expect(page.get_by_test_id("legend")).to_contain_text("French")
    pieces = page.locator(".lab-token").count()
    expect(do.figure(page, "readings").locator(".mark-rect.role-mark path")).to_have_count(4 * min(pieces, 40))
    colours = page.get_by_test_id("tokens").inner_html()
    page.get_by_text("Use shuffled labels").click()
    expect(page.get_by_text("This is the control")).to_be_visible()
    assert page.get_by_test_id("tokens").inner_html() != colours

    do.choose(page, "Layer", "2")
    do.pick(page, "Words and neurons")
    expect(page.get_by_role("region", name="Words")).to_contain_text("Promoted (“French”)")
    expect(do.figure(page, "neurons").locator(".mark-rect.role-mark path")).to_have_count(10)


def test_an_unlabelled_file_comes_back_scored_with_all_its_rows_and_columns(visit, app):
    page = visit(app, "read?concept=language&reading=file")
    do.upload(page, "new.csv", "id;comment\n1;Le chat dort dans la maison\n2;\n3;=1+1 is what they say\n")
    expect(page.get_by_test_id("verdict")).to_contain_text("No guess for 1 row")
    rows = list(csv.reader(io.StringIO(do.download(page, "As CSV").decode("utf-8-sig"))))
    assert rows[0] == ["id", "comment", "guess", "confidence"]
    assert [row[:3] for row in rows[1:3]] == [["1", "Le chat dort dans la maison", "French"], ["2", "", ""]]
    assert rows[3][1] == "'=1+1 is what they say"
    typed = list(load_workbook(io.BytesIO(do.download(page, "Every row, scored"))).active.values)
    assert [row[:2] for row in typed[2:]] == [(2, None), (3, "=1+1 is what they say")]
    do.upload(page, "lines.txt", "Well, yes\nOui, merci\n")
    expect(page.get_by_role("region", name="The first rows")).to_contain_text("Oui, merci")


def test_erasing_leads_with_behaviour_and_shows_everything_beside_a_random_direction(visit, app):
    page = visit(app, "erase?concept=language&layer=1")
    expect(page.get_by_test_id("verdict")).to_contain_text("next word fits the label")
    expect(do.figure(page, "next-word")).to_contain_text("Random direction")
    expect(page.get_by_role("region", name="Its likeliest next words").locator("tbody tr")).to_have_count(4)
    expect(do.figure(page, "linear-probe")).to_have_count(0)
    do.more(page)
    do.enter(page, "Words to follow each example", "So to say")
    expect(page.get_by_role("region", name="Its likeliest next words")).to_contain_text("So to say …")
    expect(page.get_by_text("scores 50% by construction")).to_be_visible()
    for name in ("linear-probe", "non-linear-probe", "points-random", "later-layers"):
        expect(do.figure(page, name)).to_contain_text("Random direction")
    for table in ("The texts, continued", "The cost in perplexity"):
        expect(page.get_by_role("region", name=table).locator("tbody tr")).to_have_count(3)

    do.pick(page, "Patch between two texts")
    expect(page.get_by_test_id("verdict")).to_contain_text("A random direction's best")
    expect(do.figure(page, "patches")).to_contain_text("The direction alone, patched")
    do.pick(page, "The whole state")
    expect(do.figure(page, "patches")).to_contain_text("The whole state, patched")
    expect(do.figure(page, "random-patches")).to_contain_text("a random change of the same size")
    do.enter(page, "The second text", "My brother lives in a small")
    expect(page.get_by_test_id("problem")).to_contain_text("same next word")


@pytest.mark.thorough
def test_every_comparison_works_with_an_upload(visit, app):
    page = visit(app, "data")
    data = load_concept("language")
    rows = "".join(f"{text}\t{label}\n" for text, label in zip(data.texts[:60], data.labels, strict=False))
    do.upload(page, "a[b].c's.tsv", f"text\tlabel\n{rows}")
    expect(page.get_by_text("60 examples")).to_have_count(2)
    do.go_to(page, "Compare")
    do.more(page)
    expect(do.figure(page, "transfer")).to_contain_text("longer texts")
    do.choose(page, "Compare with", "Truth")
    expect(do.figure(page, "overlap")).to_contain_text("a[b].c's")
    do.share(page)
    expect(page.get_by_role("dialog", name="Share")).to_contain_text("cannot carry your own examples")
    do.close_share(page)
    for view, name in [
        ("Angles", "cosines"),
        ("Directions kept", "directions-kept"),
        ("Layers combined", "layers-combined"),
    ]:
        do.pick(page, view)
        expect(do.figure(page, name).locator("svg.marks")).to_be_visible()
    do.pick(page, "Models")
    do.choose(page, "Add models", "tiny-bert")
    expect(page.get_by_test_id("verdict")).to_contain_text("tiny-llama, untrained")
    expect(do.figure(page, "models")).to_contain_text("tiny-bert")
    do.finished(page)


@pytest.mark.parametrize("concept", ["topic", "size"])
@pytest.mark.thorough
def test_many_classes_and_numbers(visit, app, concept):
    page = visit(app, f"read?concept={concept}&layer=2")
    for title, name in [("Read", "readings"), ("Erase", "later-layers"), ("Compare", "overlap")]:
        do.go_to(page, title)
        do.more(page)
        expect(do.figure(page, name).locator("svg.marks")).to_be_visible()
        do.finished(page)
