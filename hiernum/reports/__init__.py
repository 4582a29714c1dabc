"""Pictures and pages. A page is one HTML file that needs no network and runs no script."""

from functools import partial

from hiernum.common.lazy import import_submodule
from hiernum.reports.comparison import write_evaluation_report
from hiernum.reports.drawing import check_picture
from hiernum.reports.explained_pairs import format_explanation, write_explanation_report
from hiernum.reports.network import draw_network
from hiernum.reports.page import check_page
from hiernum.reports.training import write_training_report

__all__ = [
    "check_page",
    "check_picture",
    "draw_network",
    "format_explanation",
    "write_evaluation_report",
    "write_explanation_report",
    "write_training_report",
]
__getattr__ = partial(import_submodule, __name__)
