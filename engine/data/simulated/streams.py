"""Seeded random numbers, from NumPy's generator or equal to R's after `set.seed`."""

from typing import Protocol

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import N_

GENERATORS = {"numpy": "NumPy", "r": N_("R’s set.seed")}


class Stream(Protocol):
    """A seeded source of uniform and standard normal numbers."""

    def rounds(self, count: int, uniforms: int, normals: int) -> tuple[Floats, Floats]:
        """`count` rounds that each draw some uniforms and then some normals, one round to a row.

        The numbers are the same however the rounds are divided among calls.
        """


class NumpyStream:
    """NumPy's default generator, with separate streams for uniforms and normals."""

    def __init__(self, seed: int) -> None:
        self._uniform, self._normal = np.random.default_rng(seed).spawn(2)

    def rounds(self, count: int, uniforms: int, normals: int) -> tuple[Floats, Floats]:
        uniform = self._uniform.random((count, uniforms))
        return uniform, self._normal.standard_normal((count, normals))


class RStream:
    """R's defaults: the Mersenne Twister, with normals by inversion."""

    def __init__(self, seed: int) -> None:
        scrambled = []
        for _step in range(51 + 624):
            seed = (69069 * seed + 1) % 2**32
            scrambled.append(seed)
        self._twister = np.random.MT19937(0)
        self._twister.state = {
            "bit_generator": "MT19937",
            "state": {"key": np.array(scrambled[51:], dtype=np.uint32), "pos": 624},
        }

    def uniforms(self, *shape: int) -> Floats:
        """As R's `runif`, filling the last axis first."""
        # R never returns 0, whose normal would be infinite.
        return np.maximum(self._twister.random_raw(shape) * 2.0**-32, 0.5 / (2**32 - 1))

    def rounds(self, count: int, uniforms: int, normals: int) -> tuple[Floats, Floats]:
        from scipy.special import ndtri

        draws = self.uniforms(count, uniforms + 2 * normals)
        coarse, fine = draws[:, uniforms::2], draws[:, uniforms + 1 :: 2]
        return draws[:, :uniforms], ndtri((np.floor(2**27 * coarse) + fine) / 2**27)


def open_stream(generator: str, seed: int) -> Stream:
    """A stream from one of GENERATORS."""
    return RStream(seed) if generator == "r" else NumpyStream(seed)
