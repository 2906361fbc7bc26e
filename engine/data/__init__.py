"""Where rows come from: simulated populations, hand-placed points and files."""

from engine.data.plane import Blank, Source
from engine.data.simulations import Blobs, Circles, Mixture, Moons, Xor

BUILT_IN: tuple[Source, ...] = (Mixture(), Moons(), Circles(), Xor(), Blobs(), Blank())
