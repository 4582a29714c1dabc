"""`hiernum.train`: training, with whatever `as_source` takes as its teacher."""

from functools import wraps
from typing import Any

from hiernum import training
from hiernum.common.files import using_encoding, using_header
from hiernum.common.outputs import protecting
from hiernum.encoding import Encoder
from hiernum.sources.loading import as_sources


@wraps(training.train)
def train(*arguments: Any, teacher: Any = None, **options: Any) -> Encoder:
    with (
        protecting([teacher], outputs=[options.get("output_dir")]),
        using_encoding(options.get("encoding")),
        using_header(options.get("header")),
    ):
        if teacher is not None:
            with_pairs = options.get("pairs") is not None
            (teacher,) = as_sources([teacher], columns=options.get("columns"), with_pairs=with_pairs)
    return training.train(*arguments, teacher=teacher, **options)
