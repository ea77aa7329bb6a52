"""What `stage.js` draws. Home needs it at once, so it stands apart from the charts, which are slow to import."""

from collections.abc import Sequence
from typing import Any

from lrh_core.models.values import Generation
from lrh_core.tools.steer import stage
from lrh_core.tools.steer.request import Request
from lrh_core.tools.steer.run import Result, handle, safe_range
from lrh_core.views.blocks import Widget


def slider(request: Request, result: Result) -> Widget:
    """A text beyond the strengths is the unsteered one."""
    assert result.steering
    other = words(result.other_texts) if result.other_texts else None
    widget = stage.widget(
        ends=result.steering.ends,
        strengths=result.steering.strengths,
        strength=handle(request, result),
        safe=safe_range(request, result),
        prompt=request.prompt.text,
        **stage.rows(result, request.options.random_direction, words(result.texts), other),
    )
    return stage.at_layer(widget, request.options.stage_layer)


def words(rows: Sequence[Generation]) -> dict[str, Any]:
    """The part that grows while the model writes."""
    return {
        "texts": [row.text for row in rows],
        "choices": [[(token, round(probability, 4)) for token, probability in row.first_choices] for row in rows],
    }
