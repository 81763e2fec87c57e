"""Reading and writing preset files."""

import json

import pytest
from hypothesis import given

from lissom import LissomError
from lissom.addon.formats import files, presets
from lissom.addon.layers.stack.layer import Layer
from support.strategies import damaged, generators

pytestmark = pytest.mark.maths
HEAVY = presets.BUILT_IN / "heavy_land.json"
TEXT = HEAVY.read_text().replace("Heavy Land", "Schwere Landung für\N{NO-BREAK SPACE}Müller")


def read(folder, content):
    path = folder / "preset.json"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return presets.read(path, Layer.from_data)


@pytest.mark.parametrize("key", presets.available([presets.BUILT_IN]))
def test_a_written_preset_reads_back_the_same(key, tmp_path):
    first = presets.read(presets.find(key, [presets.BUILT_IN]), Layer.from_data)
    layers = tuple(layer.to_data() for layer in first.layers)
    presets.write(tmp_path / "copy.json", presets.Preset("Copy", layers, parameters={"Pace": 2}))
    second = presets.read(tmp_path / "copy.json", Layer.from_data)
    assert (second.layers, second.parameters) == (first.layers, {"Pace": 2})
    assert first.description


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_any_encoding_and_line_end(encoding, line_end, tmp_path):
    assert read(tmp_path, TEXT.replace("\n", line_end).encode(encoding)) == read(tmp_path, TEXT)


def test_letter_case_of_settings_and_choices_does_not_matter(tmp_path):
    changed = TEXT.replace('"amount"', '"Amount"').replace("HIPS", "hips").replace("modif", "Modif")
    assert read(tmp_path, changed) == read(tmp_path, TEXT)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "line 1 is not valid JSON"),
        (TEXT[:900], "is not valid JSON"),
        ("[" * 200_000, "nested too deeply"),
        ('{"asset": {}}', "not a Lissom preset"),
        (TEXT.replace('"version": 1', '"version": 99'), "it is version 99"),
        (TEXT.replace('"modifier"', '"wobble"'), "layers[0].kind must be one of"),
        (TEXT.replace('"amount"', '"ammount"', 1), "unknown setting 'ammount'"),
        (TEXT.replace('"amount": -27', '"amount": NaN'), "operations[0].amount must be between"),
        (TEXT.replace('"amount": -27', '"amount": "lots"'), "amount must be a number"),
        (TEXT.replace('"trigger"', '"length": 1, "trigger"'), "'length' is given twice"),
        (" " * (9 << 20), "larger than the limit of 8 MB"),
    ],
    ids=range(11),
)
def test_damage_is_named_in_one_sentence(content, cause, tmp_path):
    with pytest.raises(LissomError) as refusal:
        read(tmp_path, content)
    assert cause in str(refusal.value)
    assert "preset.json" in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.slow
@given(chance=generators)
def test_a_wrong_value_anywhere_is_read_or_refused(chance, tmp_path_factory):
    for text in damaged(json.loads(TEXT), chance):
        try:
            preset = read(tmp_path_factory.getbasetemp(), text)
        except LissomError as error:
            assert str(error).startswith("The preset")
        else:
            assert all(Layer.from_data(layer.to_data(), "") == layer for layer in preset.layers)


@pytest.mark.parametrize("name", ["heavy_land", "Heavy Land", " HEAVY-LAND "])
def test_a_preset_is_found_however_it_is_spelled(name):
    assert presets.find(name, [presets.BUILT_IN]) == HEAVY


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")
    with pytest.raises(LissomError, match="cannot be written"), files.replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize(("name", "stem"), [("../a b", "a_b"), ("NUL", "NUL_"), ("?", "untitled")])
def test_a_name_cannot_leave_its_folder(name, stem):
    assert files.file_stem(name) == stem
