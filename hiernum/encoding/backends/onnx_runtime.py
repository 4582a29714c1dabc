"""The ONNX Runtime back end, in float32 or int8."""

import mmap
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiernum.common.runtime import in_threads, thread_count
from hiernum.encoding.backends.backend import batches_by_length
from hiernum.encoding.backends.exported import ExportedBackend
from hiernum.errors import HiernumError, require
from hiernum.routes.hids import H_IDS, TokenizedText, Tokens
from hiernum.storage.atomic_save import read_whole

GRAPHS = {"onnx": "model.onnx", "int8": "model_int8.onnx"}
INPUTS = "input_ids", "attention_mask", H_IDS
# The maximum tokens in a batch, and the number of padding tokens that cost as much as an extra batch.
_BATCH_LIMITS = 512, 24
# Speed trick: with enough batches, giving each thread whole batches is faster than splitting every batch.
_MIN_BATCHES_PER_THREAD = 8


class OnnxBackend(ExportedBackend):
    export = "onnx"

    def __init__(self, folder: Any, config: dict[str, Any], name: str) -> None:
        require("onnx", f"The back end {name!r}", "onnxruntime")
        super().__init__(folder, config, name)
        self._threads = thread_count()
        self._multithreaded = self._session(self._threads)

    def text_vectors(self, texts: Sequence[TokenizedText]) -> NDArray[np.float32]:
        vectors = np.empty((len(texts), self.text_size), dtype=np.float32)

        def fill(session: Any, group: list[int]) -> None:
            inputs = Tokens.of([texts[index] for index in group]).padded()
            (vectors[group],) = session.run(None, dict(zip(INPUTS, inputs, strict=True)))

        groups = list(batches_by_length(texts, *_BATCH_LIMITS))
        if self._threads > 1 and len(groups) >= _MIN_BATCHES_PER_THREAD * self._threads:
            in_threads(partial(fill, self._single_threaded), groups)
        else:
            for group in groups:
                fill(self._multithreaded, group)
        return vectors

    @cached_property
    def _single_threaded(self) -> Any:
        """A single-threaded session, or the multithreaded one if the folder no longer holds this model."""

        def reopen() -> Any:
            self._verify()
            return self._session(1)

        with suppress(HiernumError, OSError):
            return read_whole(self.folder, reopen)
        return self._multithreaded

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
                # Speed trick: this fusion is slower than the two operators that it replaces.
                disabled_optimizers=["SkipLayerNormFusion"],
            )
        # A fallback would build the session again, from the memory that has just been released.
        session.disable_fallback()
        return session
