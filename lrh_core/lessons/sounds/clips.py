"""Three clips of each named sound, from `clips.ogg`, and the effects that are laid over them."""

from functools import cache
from pathlib import Path

import numpy as np

from lrh_core.data.media.sounds import RATE, Clip

PROGRAMS = {
    "piano": 0, "harpsichord": 6, "glockenspiel": 9, "music box": 10, "vibraphone": 11, "marimba": 12, "xylophone": 13,
    "church bell": 14, "church organ": 19, "accordion": 21, "harmonica": 22, "guitar": 24, "electric guitar": 29,
    "bass guitar": 33, "violin": 40, "cello": 42, "double bass": 43, "harp": 46, "timpani": 47, "choir": 52,
    "trumpet": 56, "trombone": 57, "tuba": 58, "French horn": 60, "saxophone": 65, "oboe": 68, "bassoon": 70,
    "clarinet": 71, "piccolo": 72, "flute": 73, "sitar": 104, "banjo": 105, "bagpipe": 109, "drum": 116,
    "seashore": 122, "bird": 123, "telephone": 124, "helicopter": 125, "applause": 126, "gunshot": 127,
}  # fmt: skip
"""Each one's number in General MIDI."""
NAMES = tuple(PROGRAMS)
TAKES = 3
FILE = Path(__file__).with_name("clips.ogg")
EFFECTS = {
    "Gain": ("as it is", "quiet"),
    "Filter": ("as it is", "muffled"),
    "Echo": ("as it is", "echoing"),
}
AMOUNTS = np.linspace(0, 1, 7)


@cache
def samples() -> np.ndarray:
    """By name, take and time. Each lasts a second."""
    import soundfile

    return soundfile.read(FILE, dtype="float32")[0].reshape(len(NAMES), TAKES, RATE)


def altered(name: str, effect: str, amount: float) -> Clip:
    from scipy import signal

    wave = samples()[NAMES.index(name), 1]
    if effect == "Gain":
        wave = wave * 10 ** (-1.5 * amount)
    elif effect == "Filter":
        wave = signal.sosfilt(signal.butter(2, 7500 * (200 / 7500) ** amount, fs=RATE, output="sos"), wave)
    else:
        delay = RATE // 9
        wave = sum((0.85 * amount) ** turn * np.pad(wave, (turn * delay, 0))[:RATE] for turn in range(9)) / (1 + amount)
    return Clip.of(name, wave)
