"""More texts than fit in memory, to a NumPy file."""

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
    encoder: Encoder, blocks: Iterable[list[str]], path: StrPath, prompt_name: str | None, processes: Any
) -> int:
    """Write the texts' vectors, and return the number of rows. The caller runs `check_readable`.

    `processes` is None or an `Accelerator`, whose first process writes.
    """
    encoder.prompt(prompt_name)
    if processes and not processes.is_main_process:
        return sum(map(len, _vectors(encoder, blocks, prompt_name, processes)))
    count = 0

    def write_header() -> None:
        """NumPy leaves room in it for the count of rows to grow."""
        stream.seek(0)
        layout = {"descr": "<f4", "fortran_order": False, "shape": (count, encoder.width)}
        np.lib.format.write_array_header_1_0(stream, layout)

    with (
        replacing(path) as scratch,
        scratch.open("wb") as stream,
        tqdm(desc="Encoding", unit="text", delay=2) as bar,
    ):
        write_header()
        for vectors in _vectors(encoder, blocks, prompt_name, processes):
            stream.write(vectors.astype("<f4", copy=False).data)
            count += len(vectors)
            bar.update(len(vectors))
        write_header()
    return count


def _vectors(
    encoder: Encoder, blocks: Iterable[list[str]], prompt_name: str | None, processes: Any
) -> Iterator[NDArray]:
    """Every process reads all the texts, and encodes every n-th, so each gets long and short ones alike."""
    rank, world = (processes.process_index, processes.num_processes) if processes else (0, 1)
    for block in blocks:
        for start in range(0, len(block), ROWS_AT_ONCE * world):
            texts = block[start : start + ROWS_AT_ONCE * world]
            vectors = encoder.encode(texts[rank::world], prompt_name=prompt_name, check_script=False)
            if processes:
                from accelerate.utils import gather_object

                shares = gather_object([vectors])
                vectors = np.empty((len(texts), encoder.width), dtype=np.float32)
                for owner, share in enumerate(shares):
                    vectors[owner::world] = share
            yield vectors
