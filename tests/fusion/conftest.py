from types import SimpleNamespace

import numpy as np
import pytest

from hiernum.common.arrays import unit_rows
from hiernum.vectors import Vectors


@pytest.fixture(scope="session")
def world():
    """Words with true vectors, noisy views of those in three widths, a view of nothing, and scored pairs."""
    rng = np.random.default_rng(0)
    words = [f"w{n}" for n in range(120)]
    truth = unit_rows(rng.normal(size=(len(words), 6)))

    def view(width, noise):
        turn = np.linalg.qr(rng.normal(size=(width, width)))[0][:6]
        return Vectors(words, truth @ turn + noise * rng.normal(size=(len(words), width)))

    places = np.unique(np.sort(rng.integers(len(words), size=(500, 2))), axis=0)
    pairs = [(words[a], words[b], float(truth[a] @ truth[b])) for a, b in places if a != b]
    views = [view(8, 0.25), view(12, 0.25), view(6, 0.3)]
    first, second, _ = map(list, zip(*pairs, strict=True))
    return SimpleNamespace(words=words, views=views, junk=view(6, 100), pairs=pairs, sides=(first, second))
