"""The website's live part in Chromium: how well it agrees with the model in Python, and how quick and large it is."""

import json
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Page, expect

from benchmarks import peers
from benchmarks.measuring import SHARED, row, seconds, table
from lrh_core import api
from lrh_core.data.dataset import OTHERS, Dataset
from lrh_core.data.load import load_dataset
from lrh_core.export.site import contents, output
from lrh_core.models.hooks import TopTokens
from lrh_core.models.language import LanguageModel, download
from lrh_core.models.values import Case
from lrh_core.runtime.steps import finish
from lrh_core.tools.steer import words
from tests import website
from tests.server import chromium

_YELP = SHARED / "reviews" / "yelp_labelled.txt"
_REVIEWS = 300
_PROMPTS = ("On my way to work,", "The old man began to", "Nobody expected that", "In the morning we", "Our plan was")
_OTHER_SCRIPTS = (
    "日本語のテキスト。",
    "Ελληνικά και русский",
    "עברית ועربية",
    "🙂👍🏽🇫🇷 ½ ①",
    "a\u0301  b\r\n\tc",
    "ไทย 한국어 \uff11\uff12",
)
_WORDS = ("puffins", "the Cold War", "knitting")
_MEASURE = """async (texts) => {
    const { network, pooled, likeliest } = lab;
    const tokens = texts.map((text) => network.encode(text));
    const { states } = await pooled(network, tokens);
    const next = [];
    for (const own of tokens) {
        const { stateAt } = await network.forward([own]);
        const logits = await network.logits(own.map((_, at) => stateAt(network.settings.blocks, 0, at)).slice(1));
        next.push(...logits.map((each) => likeliest(each, 1)[0]));
    }
    return JSON.stringify({ next, states: states.map((layer) => layer.map((x) => [...x])) });
}"""
_TIME_A_PROMPT = """(prompt) => new Promise((resolve) => {
    const started = performance.now();
    const times = {};
    const note = (name) => (times[name] ??= (performance.now() - started) / 1000);
    let longestPause = 0;
    let lastTick = started;
    let lastText = "";
    document.querySelector("[data-part=ownPrompt]").value = prompt;
    document.querySelector("[data-part=promptForm]").requestSubmit();
    const timer = setInterval(() => {
        longestPause = Math.max(longestPause, performance.now() - lastTick);
        lastTick = performance.now();
        if (document.querySelector("[data-part=steeredPrompt]").textContent !== prompt) return;
        const text = document.querySelector("[data-testid=steered-text]").textContent;
        if (text) note("first");
        if (text !== lastText) times.handle = (performance.now() - started) / 1000;
        lastText = text;
        if (document.querySelector("[data-part=status]").textContent.startsWith("Measuring")) note("texts");
        if (document.querySelector(".lab-stage.lab-writing")) return;
        note("all");
        clearInterval(timer);
        resolve({ ...times, pause: longestPause / 1000 });
    }, 10);
})"""


def run(name: str) -> None:
    model = finish(download(name))
    expect.set_options(timeout=300_000)
    reviews = _reviews()
    with tempfile.TemporaryDirectory() as root, chromium() as browser:
        folder = Path(root, "site")
        files = finish(output.into_folder(contents.Request(lessons=False, model=name), folder))
        table("The model in a browser")
        size = sum(len(content) for file, content in files.items() if file.endswith(".bin")) / 1e6
        row("The download", f"{size:.0f} MB", "at most 160 MB", size <= 160)
        first_page = sum(len(files[file]) for file in ("index.html", "site.js", "site.css")) / 1e6
        row("The first page", f"{first_page:.2f} MB", "under 1 MB", first_page < 1)
        with website.hosted(folder) as host:
            page = browser.new_page()
            page.set_default_timeout(300_000)
            page.goto(f"{host.address}/index.html")
            _speed(page, name, reviews)
            page.goto(f"{host.address}/index.html")
            _agreement(page, model, reviews)


def _reviews() -> Dataset:
    whole = load_dataset(_YELP)
    return Dataset("reviews", whole.texts[:_REVIEWS], whole.labels[:_REVIEWS], whole.classes)


def _speed(page: Page, name: str, reviews: Dataset) -> None:
    started = time.perf_counter()
    website.ask(page, "Your own prompt", "The hotel room was")
    expect(page.locator(".lab-live [data-testid=steered-text]")).not_to_be_empty()
    row("From Load the model to the first word, on loopback", f"{time.perf_counter() - started:.0f} s")
    website.finished(page)
    row("Threads", str(page.evaluate("crossOriginIsolated ? Math.min(4, navigator.hardwareConcurrency) : 1")))
    stock = peers.stock(name)
    runs = []
    ratios = []
    for prompt in _PROMPTS:
        runs.append(page.evaluate(_TIME_A_PROMPT, prompt))
        ratios.append(runs[-1]["handle"] / seconds(partial(peers.generate, *stock, prompt, 32)))
    first, handle, texts, whole = (
        statistics.median(run[key] for run in runs) for key in ("first", "handle", "texts", "all")
    )
    ratio = statistics.median(ratios)
    row("A prompt → its first word", f"{first:.2f} s", "within 0.5 s", first <= 0.5)
    row("… → the text under the handle", f"{ratio:.2f}×: {handle:.2f} s", "one stock generation", ratio <= 1)
    row("… → all its texts; with the control's and the marks", f"{texts:.1f} s; {whole:.0f} s")
    row("The page's longest pause meanwhile", f"{max(run['pause'] for run in runs):.2f} s")

    page.get_by_text("Your own sentence or examples").click()
    for label, end in zip(("First list", "Second list"), reviews.classes, strict=True):
        own = [text for text, each in zip(reviews.texts, reviews.labels, strict=True) if each == end]
        page.get_by_label(label, exact=True).fill("\n".join(own[:50]))
    started = time.perf_counter()
    page.get_by_role("button", name="Probe these examples").click()
    expect(page.locator("[data-part=scores] [data-testid=verdict]")).to_be_visible()
    taken = time.perf_counter() - started
    row("100 reviews → their layer curve", f"{taken:.1f} s", "within 15 s", taken <= 15)
    website.finished(page)
    tabs = [each for each in psutil.Process().children(recursive=True) if "--type=renderer" in " ".join(each.cmdline())]
    peak = max(map(_peak_gigabytes, tabs))
    row("The tab's peak memory", f"{peak:.2f} GB", "under 1.5 GB", peak < 1.5)


def _peak_gigabytes(process: psutil.Process) -> float:
    """Linux keeps the most that a process has held."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9


def _agreement(page: Page, model: LanguageModel, reviews: Dataset) -> None:
    website.load_modules(page)
    tokenizer = finish(model.tokenizer())
    texts = [*load_dataset(_YELP).texts, *_OTHER_SCRIPTS]
    theirs = page.evaluate("(texts) => texts.map((text) => lab.network.encode(text))", texts)
    same = sum(tuple(tokens) == tokenizer.to_tokens(text) for text, tokens in zip(texts, theirs, strict=True))
    row("Texts with identical tokens", f"{same:,} of {len(texts):,}", "all", same == len(texts))

    probed = api.probe(reviews, method="means", model=model.name)
    found = json.loads(page.evaluate(_MEASURE, reviews.texts[:100]))
    [activations] = finish(model.encode(reviews.texts[:100], ["mean"]))
    ours, exact = (x - x.mean(axis=1, keepdims=True) for x in (np.array(found["states"]), activations.values[:]))
    cosine = (np.sum(ours * exact, axis=2) / np.linalg.norm(ours, axis=2) / np.linalg.norm(exact, axis=2)).mean(axis=1)
    row("Cosine of centred states, at the worst layer", f"{cosine.min():.4f}", "0.995", cosine.min() >= 0.995)
    cases = [Case(tokenizer.to_tokens(text), at=slice(1, None)) for text in reviews.texts[:100]]
    agreement = np.mean(finish(model.run_with_cache(cases, TopTokens(1)))[TopTokens][:, 0] == found["next"])
    row("The likeliest next token agrees", f"{agreement:.1%} of {len(found['next']):,}", "95%", agreement >= 0.95)
    curve = website.layer_curve(page, reviews, probed.folds)
    gap = 100 * np.abs(np.subtract(curve, [layer.score for layer in probed.layers])).max()
    row("The layer curve's largest gap", f"{gap:.1f} points", "2 points", gap <= 2)

    cosines = []
    for word in _WORDS:
        vectors = page.evaluate(
            "async (word) => (await lab.find(word)).directions.map((each) => [...each.vector])", word
        )
        steering = finish(words.by_gradient(model, [word], (OTHERS, word), ()))
        cosines += [direction.vector @ vector for direction, vector in zip(steering.directions, vectors, strict=True)]
    row("A quick direction's cosine with the app's, at the worst layer", f"{min(cosines):.3f}")
