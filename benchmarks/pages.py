"""What a visitor waits for, measured in Chromium against the real server."""

import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from playwright.sync_api import Browser, Page, expect

from benchmarks import peers
from benchmarks.measuring import peak_memory, row, seconds, spread, table
from lrh_core.models.hub.catalog import title
from tests.browser import actions as do
from tests.server import Server, chromium, running

PROMPTS = [f"{opening} was" for opening in ("The hotel", "The new film", "My lunch", "The trip", "Her gift")] + [
    "I think the lecture is",
    "Yesterday the weather",
]


def run(name: str) -> None:
    expect.set_options(timeout=300_000)
    table(f"{title(name)}, in Chromium")
    with chromium() as browser, tempfile.TemporaryDirectory() as home:
        _home(browser, name)
        _home_without_a_model(browser)
        shares: list[str] = []
        page = new_page(browser)
        launched = time.perf_counter()
        with running(home, "--model", name) as server, peak_memory(server.process, shares) as peak:
            _first_visit(page, server, launched)
            time.sleep(max(0, launched + 60 - time.perf_counter()))
            _umap(page)
            dragging(page, "Layer scrubber", "Layer scrubbed → points moved")
            do.go_to(page, "Steer")
            expect(page.get_by_test_id("fluent-range")).to_be_visible()
            dragging(page, "Steering strength", "Slider moved → text changed")
            stock = _first_word(page, name)
            row("Peak memory, all three processes", f"**{peak():.2f} GB**", "under 2 GB", peak() < 2)
            _typed_word(page, stock)
            row("Peak memory, with a direction trained", f"**{peak():.2f} GB**", "under 2 GB", peak() < 2)
            row("… pages, engine and UMAP (of which mapped files)", f"{', '.join(shares)} GB")
            page.close()
        with running(home, "--model", name) as server:
            _returning(new_page(browser), server)


def new_page(browser: Browser) -> Page:
    page = browser.new_page(viewport={"width": 1360, "height": 900})
    page.set_default_timeout(300_000)
    page.add_init_script(path=Path(__file__).with_name("watch.js"))
    page.on("websocket", lambda socket: socket.on("framesent", lambda _: _sent.append(None)))
    return page


_sent: list[None] = []


def _until(page: Page, selector: str) -> None:
    page.wait_for_function("selector => document.querySelector(selector)", arg=selector, polling=20)


def _home(browser: Browser, name: str) -> None:
    def launch(*flags: str, selector: str, **options: Any) -> float:
        page = new_page(browser)
        start = time.perf_counter()
        with tempfile.TemporaryDirectory() as home, running(home, *flags, **options) as server:
            page.goto(server.address)
            _until(page, selector)
            taken = time.perf_counter() - start
            page.close()
        return taken

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "line.py").write_text("import streamlit as st; st.title('Hello')")
        flags = ["--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
        command = [sys.executable, "-m", "streamlit", "run", "line.py", *flags, "--server.port"]
        button = "[data-testid=next-tokens] li"
        runs = [
            (launch("--model", name, selector=button), launch(selector="h1", command=command, cwd=folder))
            for _ in range(5)
        ]
    ours, line = np.median(runs, axis=0)
    row(
        "Launch → Home's slider works",
        f"**{ours / line:.2f}×**: {ours:.1f} s; one line {line:.1f} s",
        "under 2×",
        ours < 2 * line,
    )


def _home_without_a_model(browser: Browser) -> None:
    waits = []
    for _ in range(5):
        page = new_page(browser)
        with (
            tempfile.TemporaryDirectory() as home,
            running(home, environment={"HF_HUB_OFFLINE": "1", "HF_HOME": home}) as server,
        ):
            page.goto(server.address)
            _until(page, "h1")
            start = time.perf_counter()
            _until(page, "[data-testid=next-tokens] li")
            waits.append(time.perf_counter() - start)
            page.close()
    measured = f"**{statistics.median(waits):.2f} s** (slowest of five: {max(waits):.2f})"
    row("Home shows → its slider works, with no model on disk", measured, "under 1 s", statistics.median(waits) < 1)


def _first_visit(page: Page, server: Server, launched: float) -> None:
    page.goto(server.address)
    _until(page, ".lab-written mark")
    page.get_by_role("link", name="Probe", exact=True).click()
    _until(page, ".st-key-layer-scores .mark-line")
    curve = time.perf_counter() - launched
    row("Launch → first layer curve", f"**{curve:.1f} s**", "about 20 s", curve <= 20)
    do.press(page, "Next: see the space")
    _until(page, "canvas[data-layer]")
    do.press(page, "Next: steer")
    _until(page, "[data-testid=next-tokens] li")
    text = time.perf_counter() - launched
    row("… → first steered text, by way of Project", f"**{text:.1f} s**", "about 35 s", text <= 35)
    _until(page, "[data-testid=fluent-range]:not([hidden])")
    row("… → fluent range and verdict", f"{time.perf_counter() - launched:.1f} s")


def _umap(page: Page) -> None:
    def view() -> float:
        do.go_to(page, "Project")
        expect(do.picture(page, "PCA", "pca")).to_be_visible()
        expect(page.get_by_test_id("progress")).to_have_count(0)
        start = time.perf_counter()
        page.get_by_role("radio", name="UMAP").click()
        _until(page, "canvas[data-view=umap]")
        taken = time.perf_counter() - start
        expect(page.get_by_test_id("progress")).to_have_count(0)
        return taken

    first = view()
    do.go_to(page, "Probe")
    do.more(page)
    do.choose(page, "What stands for a text", "Its last token only")  # The same examples and work, and nothing stored.
    warm = view()
    measured = f"**{first / warm:.2f}×**: {first:.2f} s; a later one {warm:.2f} s"
    row("First UMAP view, a minute after launch", measured, "under 3× a warm fit", first < 3 * warm)


def dragging(page: Page, label: str, work: str) -> None:
    do.settle(page)
    track = page.get_by_role("slider", name=label).bounding_box()
    assert track
    page.evaluate("label => bench.moves(label)", label)
    height = track["y"] + track["height"] / 2
    before = len(_sent)
    page.mouse.move(track["x"] + track["width"] / 2, height)
    page.mouse.down()
    for step in range(200):
        page.mouse.move(track["x"] + track["width"] * abs(step % 40 - 20) / 20, height)
        page.wait_for_timeout(20)
    messages = len(_sent) - before
    times = page.evaluate("moves")
    page.mouse.up()
    page.wait_for_timeout(1000)
    met = np.percentile(times, 95) <= 50 and not messages
    row(work, f"{spread(times, 'ms', 0)}; {messages} messages to the server", "50 ms, no round trip", bool(met))


def _first_word(page: Page, name: str) -> float:
    """Returns the seconds that one stock generation of 32 tokens takes."""
    waits = []
    whole_texts = []
    passes = []
    model, tokenizer = peers.stock(name)
    for prompt in PROMPTS:
        with torch.inference_mode():
            passes.append(1000 * seconds(lambda prompt=prompt: model(**tokenizer(prompt, return_tensors="pt")), 5))  # type: ignore[misc]
        field = page.get_by_role("textbox", name="The start of a text")
        field.fill(prompt)
        page.wait_for_timeout(500)
        page.evaluate("prompt => bench.firstWord(prompt)", prompt)
        page.evaluate("bench.lastWord()")
        field.press("Enter")
        waits.append(page.evaluate("firstWord"))
        do.written(page)
        do.settle(page)
        whole_texts.append(page.evaluate("lastWord") / 1000)
    ours = statistics.median(waits)
    stock = statistics.median(passes)
    measured = f"**{ours:.0f} ms** (slowest of {len(waits)}: {max(waits):.0f}); a stock pass {stock:.0f} ms"
    row("Prompt → first steered word", measured, f"under {3 * stock + 300:.0f} ms", ours < 3 * stock + 300)
    generation = seconds(lambda: peers.generate(model, tokenizer, PROMPTS[0], 32), 3)
    whole = statistics.median(whole_texts)
    measured = f"**{whole:.2f} s** (slowest: {max(whole_texts):.2f}); a stock generation {generation:.2f} s"
    row(
        "Prompt → the whole text under the handle",
        measured,
        f"under {0.6 * generation:.2f} s",
        whole < 0.6 * generation,
    )
    return generation


def _typed_word(page: Page, generation: float) -> None:
    do.box(page, "Concept").fill("puffins")
    start = time.perf_counter()
    page.get_by_role("option", name="puffins").click()
    expect(page.locator(".lab-ends")).to_contain_text("puffins")
    waits = {"first steered word": ("[data-testid=next-tokens] li", 2), "first verdict": ("[data-testid=verdict]", 15)}
    expect(page.get_by_test_id("verdict")).to_have_count(0)
    for work, (selector, most) in waits.items():
        _until(page, selector)
        taken = time.perf_counter() - start
        ratio = taken / generation
        row(f"A typed word → {work}", f"**{ratio:.1f}×**: {taken:.1f} s", f"under {most} generations", ratio < most)
    expect(page.get_by_test_id("progress")).to_have_count(0)
    taken = time.perf_counter() - start
    row("… → the trained direction is offered", f"**{taken / generation:.0f}×**: {taken:.0f} s")


def _returning(page: Page, server: Server) -> None:
    page.goto(server.address)
    _until(page, ".lab-written mark")
    page.wait_for_timeout(3000)  # As long as it takes to read the first sentence.
    shown = {
        "Probe": ".st-key-layer-scores .mark-line",
        "Project": "canvas[data-layer]",
        "Steer": ".lab-safe:not([hidden])",
    }
    for work in ("Returning after a restart", "Returning again"):
        times = {}
        for link, selector in shown.items():
            start = time.perf_counter()
            page.get_by_role("link", name=link, exact=True).dispatch_event("click")
            _until(page, selector)
            times[link] = time.perf_counter() - start
            page.wait_for_timeout(1000)
        measured = ", ".join(f"{link} {taken:.2f} s" for link, taken in times.items())
        row(work, measured, "under 1 s", max(times.values()) < 1)
