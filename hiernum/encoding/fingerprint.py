"""Telling whether two encoders' vectors may be compared."""

import hashlib
import json

from hiernum.encoding.backends.backend import Backend
from hiernum.ontology.digest import ontology_digest
from hiernum.tagging import RULES_VERSION


class Fingerprint:
    """Hashes a back end, and does so again only after it has changed."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._kept: tuple[list[object], str] = [], ""

    def of_parts(self) -> str:
        """Hash all that `Encoder.parts` depends on: the weights, the ontology and the tagger."""
        backend, tagger = self._backend, self._backend.tagger
        state = [tagger, backend.prompts, backend.channel_size, *backend.state()]
        if state != self._kept[0]:
            tagging = ontology_digest(tagger.ontology), tagger.settings, RULES_VERSION
            self._kept = state, _hash(backend.space(), backend.prompts[None], backend.channel_size, tagging)
        return self._kept[1]

    def of_vectors(self) -> str:
        """Hash all that `Encoder.encode` depends on: its parts, and the weight by which it joins them."""
        return _hash(self.of_parts(), float(self._backend.routes.channel_weight))


def _hash(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]
