"""The seeded random generator of a scene or of a stream of examples."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


class Rng(np.random.Generator):
    def __init__(self, seed: int) -> None:
        super().__init__(np.random.PCG64(seed))

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self.random() * len(choices))]

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def colour(self) -> list[float]:
        """A random colour for a table or a box."""
        return list(self.uniform(10, 220) * self.uniform(0.5, 1, 3))
