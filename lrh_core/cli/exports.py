"""The commands that compute ahead, or that write files: warm, export, bake and site."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

from lrh_core import api
from lrh_core.api.studies import model_name, writer_name
from lrh_core.cli import flags, notes
from lrh_core.cli.data import load, tell_what_changed
from lrh_core.cli.terminal import Meter, Output
from lrh_core.data import cells
from lrh_core.data.concepts import CONCEPTS, load_concept
from lrh_core.data.dataset import Dataset
from lrh_core.data.saved.to_send import columns_in_use
from lrh_core.export import redaction
from lrh_core.models.hub.catalog import DEFAULT_MODEL
from lrh_core.models.language import download
from lrh_core.precompute import warm_lessons_steps, warm_steps
from lrh_core.runtime import cache
from lrh_core.runtime.memory import readable_size
from lrh_core.runtime.steps import finish
from lrh_core.tools.steer.options import DirectionOptions


def export(parsed: Namespace, meter: Meter) -> Output:
    data = load(parsed.data, parsed, meter, with_examples=False)
    is_direction = parsed.out.lower().endswith((".gguf", ".safetensors"))
    default = writer_name(None) if is_direction else model_name(data, None)
    with notes.about(parsed, meter, default, data) as used:
        path = api.export_to(
            data,
            parsed.out,
            **flags.given(parsed, DirectionOptions.arguments()),
            prompt=parsed.prompt,
            with_examples=parsed.with_examples,
            replace=parsed.replace,
            model=parsed.model,
            seed=parsed.seed,
            progress=meter,
        )
    lines = [f"Wrote {path}."]
    if path.suffix.lower() == ".html":
        lines += _about_own_examples([data], parsed.with_examples)
    elif path.suffix.lower() == ".json" and data.source:
        lines.append(f"Of your table, it holds only the columns {cells.names(columns_in_use(data))}.")
    return {"out": str(path)} | used, lines


def _about_own_examples(datasets: Sequence[Dataset], with_examples: bool) -> list[str]:
    if not any(map(redaction.is_own, datasets)):
        return []
    if with_examples:
        return ["Your own examples are inside it, so mind who can see it."]
    return ["It names your classes, but holds none of your own examples. --with-examples puts them in."]


def bake(parsed: Namespace, meter: Meter) -> Output:
    data = load(parsed.data, parsed, meter, with_examples=False)
    chosen = flags.given(parsed, DirectionOptions.arguments())
    with notes.about(parsed, meter, writer_name(None), data) as used:
        baked = api.bake(data, parsed.out, strength=parsed.strength, **chosen, model=parsed.model, progress=meter)
    return asdict(baked) | used, [baked.sentence]


def warm(parsed: Namespace, meter: Meter) -> Output:
    datasets = [load(source, parsed, meter, with_examples=False) for source in parsed.data]
    datasets = datasets or list(map(load_concept, CONCEPTS))
    with cache.require_stored():
        for model, group in groupby(datasets, lambda data: model_name(data, parsed.model)):
            finish(warm_steps(model, list(group), parsed.seed), meter)
        if parsed.lessons:
            finish(warm_lessons_steps(parsed.model or DEFAULT_MODEL), meter)
    names = [data.name for data in datasets]
    model = model_name(datasets[0], parsed.model)
    return {"model": model, "datasets": names}, [f"Ready to use offline: {model}, with {', '.join(names)}."]


def site(parsed: Namespace, meter: Meter) -> Output:
    from lrh_core.export.site import contents, live, output

    datasets = tuple(load(source, parsed, meter, with_examples=False) for source in parsed.data)
    for data in datasets:
        tell_what_changed(data)
    request = contents.Request(
        datasets=datasets,
        prompts=tuple(parsed.prompt or ()),
        lessons=not parsed.no_lessons,
        model=parsed.model or DEFAULT_MODEL,
        partner=parsed.partner,
        source=parsed.source_url,
        seed=parsed.seed,
        live=not parsed.no_live,
        model_url=parsed.model_url,
        with_examples=parsed.with_examples,
    )
    folder = Path(parsed.out).expanduser()
    files = finish(output.into_folder(request, folder), meter)
    size = sum(map(len, files.values()))
    not_live = live.why_not(finish(download(request.model))) if request.live else None
    moving = (
        f"Move the files model-*.bin to {request.model_url}, whose host must allow other sites to read them (CORS)."
    )
    return {"out": str(folder), "files": list(files), "bytes": size, "live": request.live and not not_live}, [
        f"Wrote {len(files)} files, {readable_size(size)}. Open {folder / 'index.html'}, or publish the whole folder.",
        *filter(None, [not_live or (request.model_url and moving)]),
        *_about_own_examples(datasets, parsed.with_examples),
    ]
