"""`hiernum.train`: training, with whatever `as_source` takes as its teacher."""

from functools import wraps
from typing import Any

from hiernum import training
from hiernum.encoding import Encoder
from hiernum.sources.loading import as_source


@wraps(training.train)
def train(*arguments: Any, teacher: Any = None, **options: Any) -> Encoder:
    return training.train(*arguments, teacher=None if teacher is None else as_source(teacher), **options)
