"""Render the `sounds` lesson's clips. It needs Debian's fluidsynth and fluid-soundfont-gm."""

import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from lrh_core.data.media.sounds import RATE
from lrh_core.lessons.sounds.clips import FILE, PROGRAMS

_FONT = "/usr/share/sounds/sf2/FluidR3_GM.sf2"
_LOW = ("bass guitar", "double bass", "tuba", "timpani", "bassoon", "cello", "trombone")
_HIGH = ("glockenspiel", "music box", "xylophone", "piccolo", "flute", "violin")
_SECOND = b"\x64"
"""In ticks, at fifty to the beat and two beats a second."""


def run(_: str) -> None:
    clips = []
    for name, program in PROGRAMS.items():
        middle = 43 if name in _LOW else 79 if name in _HIGH else 62
        clips += [_note(program, middle + step) for step in (-5, 0, 4)]
    with soundfile.SoundFile(FILE, "w", RATE, 1, "VORBIS", compression_level=0.7) as file:
        for clip in clips:
            file.write(clip)


def _note(program: int, pitch: int) -> np.ndarray:
    track = bytes([0, 0xC0, program, 0, 0x90, pitch, 100]) + _SECOND + bytes([0x80, pitch, 0, 20, 0xFF, 0x2F, 0])
    with tempfile.TemporaryDirectory() as folder:
        midi, wave = Path(folder, "note.mid"), Path(folder, "note.wav")
        midi.write_bytes(struct.pack(">4sI3H4sI", b"MThd", 6, 0, 1, 50, b"MTrk", len(track)) + track)
        options = ["-niq", "-R0", "-C0", "-o", "synth.dynamic-sample-loading=1", "-O", "float", "-r", str(RATE)]
        subprocess.run(["fluidsynth", *options, "-F", wave, _FONT, midi], check=True)
        samples = soundfile.read(wave)[0].mean(axis=1)[:RATE]
    return 0.5 * samples / abs(samples).max() * np.minimum(1, np.linspace(20, 0, RATE))
