from hiernum.common.terminal import format_table


def test_one_long_cell_is_kept_whole_and_widens_no_other_line():
    rows = [("short", 0.5)] * 3
    plain = format_table(("text", "score"), rows)
    assert plain.splitlines()[:2] == ["text   score", "short  0.500"]
    assert format_table(("text", "score"), [*rows, ("x" * 5000, 1.0)]) == f"{plain}\n{'x' * 5000}  1.000"
