"""Sounds, as one channel at the rate that the models hear, however they were saved."""

import io
from dataclasses import dataclass

import numpy as np

from lrh_core.data.limits import MAX_SECONDS, MIN_SECONDS
from lrh_core.data.media.examples import Medium, Unreadable
from lrh_core.data.media.kinds import SOUND

RATE = 16_000
SUFFIXES = frozenset(".wav .flac .mp3 .ogg .oga .opus .aif .aiff .m4a .aac .wma".split())  # noqa: SIM905
"""The last three cannot be read. They are here so that each gets its advice."""
_MOST_SAMPLES = MAX_SECONDS * 192_000 * 8
_WINDOW = 400
_RAW_SHAPE = 32, 16


@dataclass(frozen=True)
class Clip(Medium):
    kind = SOUND

    @classmethod
    def of(cls, name: str, samples: np.ndarray, seconds: float | None = None) -> "Clip":
        """From samples at `RATE`. Any that would clip make the whole quieter."""
        content = _encoded(samples / max(1, abs(samples).max()), "FLAC", "PCM_24")
        return cls(name, content, seconds or len(samples) / RATE)

    def samples(self) -> np.ndarray:
        import soundfile

        return soundfile.read(io.BytesIO(self.content), dtype="float32")[0]

    def mp3(self, seconds: float = MAX_SECONDS) -> bytes:
        return _encoded(self.samples()[: int(seconds * RATE)], "MP3")

    def spectrogram(self, bands: int, moments: int) -> np.ndarray:
        """Decibels by pitch, from low to high in steps that widen as the ear's do, and by time."""
        from PIL import Image

        frames = np.lib.stride_tricks.sliding_window_view(self.samples(), _WINDOW)[:: _WINDOW // 4]
        power = abs(np.fft.rfft(frames * np.hanning(_WINDOW))) ** 2
        mel = np.log1p(np.fft.rfftfreq(_WINDOW, 1 / RATE) / 700)
        filters = np.maximum(1 - abs(mel / mel[-1] * (bands + 1) - np.arange(1, bands + 1)[:, None]), 0)
        decibels = 10 * np.log10(filters @ power.T + 1e-8).astype(np.float32)
        return np.asarray(Image.fromarray(decibels).resize((moments, bands), Image.Resampling.BILINEAR))

    def raw(self) -> np.ndarray:
        return self.spectrogram(*_RAW_SHAPE).ravel()


def read_clip(name: str, content: bytes) -> Clip:
    """Only as far as `MAX_SECONDS`."""
    import soundfile
    import soxr

    try:
        with soundfile.SoundFile(io.BytesIO(content)) as file:
            rate = file.samplerate
            seconds = file.frames / rate
            wanted = min(file.frames, MAX_SECONDS * rate)
            if wanted * file.channels > _MOST_SAMPLES:
                raise Unreadable("has too many channels, or too high a rate. Save it as stereo at 48 kHz")
            samples = file.read(wanted, dtype="float32", always_2d=True).mean(axis=1)
    except soundfile.SoundFileError:
        raise Unreadable("is damaged, or is not WAV, FLAC, MP3 or OGG. Save it again as one of those") from None
    if not np.isfinite(samples).all():
        raise Unreadable("is damaged: some of its samples are not numbers. Save it again")
    if len(samples) < MIN_SECONDS * rate:
        raise Unreadable(f"is shorter than {MIN_SECONDS} seconds. Record it again")
    return Clip.of(name, soxr.resample(samples, rate, RATE), seconds if seconds > MAX_SECONDS else None)


def _encoded(samples: np.ndarray, form: str, subtype: str | None = None) -> bytes:
    import soundfile

    output = io.BytesIO()
    soundfile.write(output, samples, RATE, subtype, format=form)
    return output.getvalue()
