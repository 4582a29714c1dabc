"""Encoding texts block by block into a NumPy file, so that they need not fit in memory."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm.auto import tqdm

from hiernum.common.files import StrPath
from hiernum.common.outputs import replacing
from hiernum.encoding.encoder import Encoder

ROWS_AT_ONCE = 8192  # for each process
_SAMPLED_PER_BLOCK = 256


def sample_texts(blocks: Iterable[list[str]]) -> list[str]:
    """Take evenly spaced texts from every block, so that a sorted file is judged by all of its parts."""
    return [text for block in blocks for text in block[:: 1 + len(block) // _SAMPLED_PER_BLOCK]]


def encode_to_file(
    encoder: Encoder, blocks: Iterable[list[str]], path: StrPath, prompt_name: str | None, accelerator: Any
) -> int:
    """Write the texts' vectors, float32 (texts, width), and return the number of rows.

    The caller runs `check_readable`. With an `accelerator`, all processes encode and the main one writes.
    """
    encoder.prompt(prompt_name)
    if accelerator and not accelerator.is_main_process:
        return sum(map(len, _vectors(encoder, blocks, prompt_name, accelerator)))
    count = 0

    def write_header() -> None:
        """Write the header for the rows so far. NumPy pads it, so a longer count fits in its place."""
        stream.seek(0)
        layout = {"descr": "<f4", "fortran_order": False, "shape": (count, encoder.width)}
        np.lib.format.write_array_header_1_0(stream, layout)

    with (
        replacing(path) as scratch,
        scratch.open("wb") as stream,
        tqdm(desc="Encoding", unit="text", delay=2) as bar,
    ):
        write_header()
        for vectors in _vectors(encoder, blocks, prompt_name, accelerator):
            stream.write(vectors.astype("<f4", copy=False).data)
            count += len(vectors)
            bar.update(len(vectors))
        write_header()
    return count


def _vectors(
    encoder: Encoder, blocks: Iterable[list[str]], prompt_name: str | None, accelerator: Any
) -> Iterator[NDArray]:
    """Yield the vectors of each batch, (batch, width), in the order of the texts.

    Every process reads all the texts and encodes every n-th, so that long and short ones are shared evenly.
    """
    rank, world_size = (accelerator.process_index, accelerator.num_processes) if accelerator else (0, 1)
    for block in blocks:
        for start in range(0, len(block), ROWS_AT_ONCE * world_size):
            texts = block[start : start + ROWS_AT_ONCE * world_size]
            vectors = encoder.encode(texts[rank::world_size], prompt_name=prompt_name, check_script=False)
            if accelerator:
                from accelerate.utils import gather_object

                shards = gather_object([vectors])
                vectors = np.empty((len(texts), encoder.width), dtype=np.float32)
                for owner, shard in enumerate(shards):
                    vectors[owner::world_size] = shard
            yield vectors
