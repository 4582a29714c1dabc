"""Telling whether two encoders' vectors may be compared."""

from hiernum.common.hashing import digest
from hiernum.encoding.backends.backend import Backend
from hiernum.tagging import RULES_VERSION


class Fingerprint:
    """Hashes of a back end, which are cached until it is changed."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._cached: tuple[list[object], str] = [], ""

    def of_parts(self) -> str:
        """Hash all that `Encoder.parts` depends on: the weights, the ontology and the tagger."""
        backend, tagger = self._backend, self._backend.tagger
        state = [tagger, backend.prompts, backend.channel_size, *backend.state()]
        if state != self._cached[0]:
            tagging = tagger.ontology.digest, tagger.settings, RULES_VERSION
            self._cached = state, _hash(backend.space(), backend.prompts[None], backend.channel_size, tagging)
        return self._cached[1]

    def of_vectors(self) -> str:
        """Hash all that `Encoder.encode` depends on: its parts, and the weight by which it joins them."""
        return _hash(self.of_parts(), float(self._backend.routes.channel_weight))


def _hash(*values: object) -> str:
    return digest(*values)[:32]
