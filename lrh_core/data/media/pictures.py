"""Pictures, upright and in plain colour, however they were saved."""

import io
import warnings
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from lrh_core.data.limits import KEPT_SIDE, MAX_PIXELS, MAX_PROPORTION
from lrh_core.data.media.examples import Medium, Unreadable
from lrh_core.data.media.kinds import PICTURE

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = frozenset(".jpg .jpeg .jfif .png .webp .heic .heif .avif .gif .bmp .tif .tiff".split())  # noqa: SIM905
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF")
_RAW_SIDE = 16


@dataclass(frozen=True)
class Picture(Medium):
    kind = PICTURE

    @classmethod
    def of(cls, name: str, pixels: np.ndarray) -> "Picture":
        """From bytes by row, column and colour."""
        return cls(name, encoded(pixels), len(pixels) * pixels.shape[1])

    def image(self) -> "Image":
        return _upright(_open(self.content))

    def square(self, side: int) -> np.ndarray:
        """Its middle, at this size."""
        from PIL import Image, ImageOps

        return np.asarray(ImageOps.fit(self.image(), (side, side), Image.Resampling.LANCZOS))

    def raw(self) -> np.ndarray:
        return self.square(_RAW_SIDE).ravel().astype(np.float32)


def read_picture(name: str, content: bytes) -> Picture:
    """A large one is kept as a smaller copy, since no model looks at more."""
    from PIL import Image

    too_large = Unreadable(f"has more than {MAX_PIXELS // 10**6} million pixels. Save a smaller copy")
    try:
        opened = _open(content)
        short, long = sorted(opened.size)
        if short * long > MAX_PIXELS:
            raise too_large
        if long > MAX_PROPORTION * short:
            raise Unreadable(f"is over {MAX_PROPORTION} times as long as it is wide. Crop it")
        opened.draft(None, (2 * KEPT_SIDE, 2 * KEPT_SIDE))
        image = _upright(opened)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):
        raise Unreadable("is damaged, or is not a picture. Save it again as JPEG or PNG") from None
    if short > KEPT_SIDE:
        width, height = (round(side * KEPT_SIDE / min(image.size)) for side in image.size)
        smaller = image.resize((width, height), Image.Resampling.LANCZOS)
        content = encoded(np.asarray(smaller), "JPEG", quality=95, subsampling=0)
    return Picture(name, content, short * long)


def encoded(pixels: np.ndarray, form: str = "PNG", **options: int) -> bytes:
    from PIL import Image

    output = io.BytesIO()
    Image.fromarray(pixels).save(output, form, **options)
    return output.getvalue()


@cache
def _learn_heic() -> None:
    from pillow_heif import register_heif_opener

    register_heif_opener()


def _open(content: bytes) -> "Image":
    from PIL import Image

    _learn_heic()
    with warnings.catch_warnings(action="ignore"):
        return Image.open(io.BytesIO(content), formats=_FORMATS)


def _upright(image: "Image") -> "Image":
    """What is transparent becomes white, as a viewer shows it."""
    from PIL import Image, ImageOps

    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # Pillow would clip a scanner's 16-bit greys to white.
        image = Image.fromarray((np.asarray(image) >> 8).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
