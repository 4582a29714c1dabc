"""Labels that are lists."""

import pytest

SHOP = [
    "Yoga & Pilates Mats",
    "Tent Poles & Stakes",
    "Skillets & Frying Pans",
    "Cars, Trucks & Vans",
    "Coffee Makers & Espresso Machines",
    "Espresso Machines",
    "Pots & Planters",
    "Pots & Kettles",
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a yoga mat and a Pilates mat", ["Yoga & Pilates Mats"] * 2),
        ("yoga", []),
        ("tent stakes", ["Tent Poles & Stakes"]),
        ("high stakes", []),
        ("a skillet", ["Skillets & Frying Pans"]),
        ("no frying pan", ["-Skillets & Frying Pans"]),
        ("a truck", ["Cars, Trucks & Vans"]),
        ("cars, trucks and vans", ["Cars, Trucks & Vans"]),
        ("an espresso machine", ["Espresso Machines"]),
        ("a pot", []),
    ],
)
def test_an_item_names_its_category(found, text, expected):
    assert found(text, *SHOP) == expected


@pytest.mark.parametrize("ignored", ["trucks", "Cars, Trucks & Vans"])
def test_an_item_or_its_whole_label_can_be_ignored(found, ignored):
    assert found("a truck", *SHOP, ignore=[ignored]) == []


def test_names_that_merely_have_an_ampersand_stay_whole(found):
    assert found("a young gamble", "Procter & Gamble", "Ernst & Young") == []
    assert found("her sons", "Smith & Sons", *(f"firm {number}" for number in range(30))) == []
