"""`hiernum.train`: training, with whatever `as_source` takes as its teacher."""

from functools import wraps
from typing import Any

from hiernum import training
from hiernum.encoding import Encoder
from hiernum.files import using_encoding, using_header
from hiernum.outputs import protecting
from hiernum.sources.loading import as_source


@wraps(training.train)
def train(*arguments: Any, teacher: Any = None, **options: Any) -> Encoder:
    with (
        protecting([teacher], outputs=[options.get("output_dir")]),
        using_encoding(options.get("encoding")),
        using_header(options.get("header")),
    ):
        source = None if teacher is None else as_source(teacher)
    return training.train(*arguments, teacher=source, **options)
