"""Checkpoints, from which a run resumes exactly as if it had never stopped."""

import json
import shutil
from dataclasses import dataclass, field
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from hiernum.common.files import StrPath, user_path
from hiernum.common.outputs import replacing
from hiernum.errors import HiernumError
from hiernum.storage.checksums import UNSEALED, seal, verify_seal

FOLDER = ".hiernum-checkpoints"


@dataclass
class Progress:
    """How far a run has come.

    Attributes:
        losses: The loss of each step so far.
        validation: The step and the quality of each validation.
        scaler: The state of the gradient scaler, if float16 is in use.
    """

    losses: list[float] = field(default_factory=list)
    validation: list[tuple[int, float]] = field(default_factory=list)
    scaler: dict[str, Any] = field(default_factory=dict)

    @property
    def best_step(self) -> int:
        """The step that validated best, the latest in a tie. Without validation, the last step."""
        return (
            max(self.validation, key=lambda one: (one[1], one[0]))[0] if self.validation else len(self.losses)
        )


class Checkpoint:
    """One file in the model's folder, named by the fingerprint of the run's data and settings."""

    def __init__(self, output_dir: StrPath, fingerprint: str) -> None:
        self._output_dir = output_dir
        self.path = user_path(output_dir) / FOLDER / f"{fingerprint}.safetensors"

    def check_resumable(self) -> None:
        """Refuse to resume if the folder has only the checkpoints of other runs."""
        if not self.path.exists() and any(self.path.parent.glob("*.safetensors")):
            raise HiernumError(
                f"The unfinished run in {self._output_dir} had other data, settings or another number of "
                "processes. Give the same ones to resume it, or leave --resume out to start again (resume= "
                "in Python)."
            )

    def save(self, tensors: dict[str, Tensor], progress: Progress) -> None:
        """Replace the checkpoint atomically, with a checksum."""
        with replacing(self.path) as scratch:
            try:
                save_file(tensors, scratch, {"progress": json.dumps(vars(progress))} | UNSEALED)
            except SafetensorError as error:
                raise OSError(str(error)) from error
            seal(scratch)

    def load(self) -> tuple[dict[str, Tensor], Progress]:
        """Return what `save` was given. Refuse a damaged file."""
        advice = "Leave --resume out to start again (resume= in Python)."
        try:
            verify_seal(self.path, advice)
            # Not memory-mapped: the optimizer keeps these tensors, and Windows cannot replace a mapped file.
            with safe_open(self.path, "pt", backend="pread") as file:
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
                return tensors, Progress(**json.loads(file.metadata()["progress"]))
        except (OSError, SafetensorError) as error:
            raise HiernumError(f"The checkpoint {self.path} is damaged ({error}). {advice}") from error

    def clear(self) -> None:
        """Remove this run's file, and what a kill left half written. Other runs keep theirs."""
        self.path.unlink(missing_ok=True)
        if not any(self.path.parent.glob("*.safetensors")):
            shutil.rmtree(self.path.parent, ignore_errors=True)
