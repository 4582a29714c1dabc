"""An exported graph under ONNX Runtime, in float32 or int8."""

import mmap
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiernum.common.runtime import in_threads, thread_count
from hiernum.encoding.backends.backend import batches
from hiernum.encoding.backends.exported import Exported
from hiernum.errors import HiernumError, require
from hiernum.routes.hids import H_IDS, TokenizedText, Tokens
from hiernum.storage.atomic_save import read_whole

GRAPHS = {"onnx": "model.onnx", "int8": "model_int8.onnx"}
INPUTS = "input_ids", "attention_mask", H_IDS
# The most tokens in a batch, and the padding that costs as much as one batch more.
_BATCHES = 512, 24
# From this many batches a thread, each thread takes whole batches, which is quicker than sharing each.
_BATCHES_A_THREAD = 8


class OnnxBackend(Exported):
    export = "onnx"

    def __init__(self, folder: Any, config: dict[str, Any], name: str) -> None:
        require("onnx", f"The back end {name!r}", "onnxruntime")
        super().__init__(folder, config, name)
        self._threads = thread_count()
        self._shared = self._session(self._threads)

    def text_vectors(self, readings: Sequence[TokenizedText]) -> NDArray[np.float32]:
        vectors = np.empty((len(readings), self.text_size), dtype=np.float32)

        def fill(session: Any, group: list[int]) -> None:
            inputs = Tokens.of([readings[place] for place in group]).padded()
            (vectors[group],) = session.run(None, dict(zip(INPUTS, inputs, strict=True)))

        groups = list(batches(readings, *_BATCHES))
        if self._threads > 1 and len(groups) >= _BATCHES_A_THREAD * self._threads:
            in_threads(partial(fill, self._alone), groups)
        else:
            for group in groups:
                fill(self._shared, group)
        return vectors

    @cached_property
    def _alone(self) -> Any:
        """A session without threads of its own, unless the folder no longer holds this model."""

        def reopen() -> Any:
            self._verify()
            return self._session(1)

        with suppress(HiernumError, OSError):
            return read_whole(self.folder, reopen)
        return self._shared

    def _session(self, threads: int) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 4
        graph = self.folder / GRAPHS[self.name]
        weights = graph.with_name(f"{graph.name}.data")
        # Given the weights in memory, ONNX Runtime copies them, and opens no file that the graph names. By
        # itself it would keep the file mapped, and refuse one that a Hugging Face cache links to.
        with weights.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY) as data:
            options.add_external_initializers_from_files_in_memory([weights.name], [data], [len(data)])
            session = onnxruntime.InferenceSession(
                graph,
                options,
                ["CPUExecutionProvider"],
                disabled_optimizers=["SkipLayerNormFusion"],  # slower than the two steps that it replaces
            )
        # A fallback would build the session again, from the memory that has just been released.
        session.disable_fallback()
        return session
