"""Connecting a back end to a `Linker`, which takes only a tagger and an embedding function."""

from functools import partial

from numpy.typing import NDArray

from hiernum.common.hashing import digest
from hiernum.encoding.backends.backend import Backend
from hiernum.encoding.pipeline import encode_parts
from hiernum.grounding.linking import Linker


class LinkerCache:
    """Keeps a linker, with its index of names in memory, until the model is changed."""

    def __init__(self) -> None:
        self._cached: tuple[list[object], Linker] | None = None

    def linker_for(self, backend: Backend) -> Linker:
        """Return a linker that embeds texts with this back end, as it is now."""
        prompt = backend.prompts[None]
        state = [backend, backend.tagger, prompt, *backend.state()]
        if self._cached is None or self._cached[0] != state:
            embed = partial(_text_vectors, backend, prompt)
            self._cached = state, Linker(backend.tagger, embed, digest(backend.digest(), prompt))
        return self._cached[1]


def _text_vectors(backend: Backend, prompt: str, texts: list[str]) -> NDArray:
    return encode_parts(backend, texts, prompt, progress=False).text
