"""The character sheet: its styles, its presets and its page."""

import base64
from html.parser import HTMLParser
from itertools import combinations

import bpy
import numpy as np
import pytest

import lissom
from lissom.addon.blender.data.properties import transfer
from support import measure, playing, scenes, walking

STYLES = ("Heroic", "Brute", "Sprite", "Soldier", "Wild", "Weary")
MARKS = ["hips", "head", "hand.L", "hand.R", "forearm.L", "foot.L"]
HOSTILE = '<script>alert("&")</script>'


@pytest.mark.slow
def test_styles_differ_and_keep_the_travel_and_the_feet():
    obj, settings = walking.generator(seconds=6)
    settings.travel.mode = "ROOT"
    walking.key_parameter(obj, "speed", {0: 1.4, 2: 1.4, 2.5: 3.6, 4: 3.6, 4.5: 0})
    frames, looks = walking.all_frames(), {}
    travel = measure.play(obj, frames, ["root"])
    for style in STYLES:
        lissom.load_sheet(obj, style)
        measure.assert_same(measure.play(obj, frames, ["root"]), travel)
        footwork = walking.Footwork(obj)
        assert footwork.slide < 0.3 and footwork.penetration < 0.5, style
        places = measure.places(measure.play(obj, frames, MARKS)) - measure.places(travel)
        looks[style] = np.array([places[:60].mean(axis=0), places[-1]])
    for one, other in combinations(STYLES, 2):
        gaps = np.linalg.norm(looks[one] - looks[other], axis=-1).max(axis=1)
        assert gaps.min() > 0.06, (one, other)


@pytest.mark.slow
def test_a_style_changes_no_response_in_play():
    takes = []
    for style in ("Sprite", "Brute"):
        scenes.reset()
        lissom.load_sheet(obj := playing.playable(), style)
        lissom.record_take(obj, [(0.6, "forward"), (0.6, "back"), (0.3, "jump")])
        takes.append(measure.play(obj, range(1, 45), ["root", "hand.L"]))
    plain, styled = takes
    measure.assert_same(styled[:, :1], plain[:, :1])
    assert measure.centimeters(styled, plain) > 10


@pytest.mark.parametrize(
    ("preset", "trigger", "deeper"),
    [("medium_land", "land", True), ("hit_front", "hit_front", False)],
)
def test_weight_sinks_into_a_landing_and_shrugs_off_a_hit(scene, preset, trigger, deeper):
    stander = scenes.standing()
    lissom.add_preset(stander, preset)
    lissom.add_trigger(stander, trigger, 10)
    moved = []
    for stander.lissom.sheet.weight in (0.0, 1.0):
        heads = measure.places(measure.play(stander, range(1, 60), ["head"]))
        moved.append(np.linalg.norm(heads - heads[0], axis=-1)[:, 0])
    assert (moved[1].max() / moved[0].max()) ** (1 if deeper else -1) > 1.2
    assert np.argmax(moved[0] > 1e-5) == np.argmax(moved[1] > 1e-5)


def test_a_sheet_saves_whole_and_a_style_keeps_its_text(scene, tmp_path):
    stander = scenes.standing()
    lissom.set_up_character(stander)
    sheet = stander.lissom.sheet
    sheet.name, sheet.pitch, sheet.motive, sheet.loner = "Zoë", HOSTILE, "SAFETY", 0.5
    saved = transfer.read(sheet)
    lissom.save_sheet(stander, tmp_path / "zoe.json")
    lissom.load_sheet(stander, "Wild")
    assert (sheet.name, sheet.chaotic) == ("Zoë", 1)
    sheet.pitch = ""
    lissom.load_sheet(stander, tmp_path / "zoe.json")
    assert transfer.read(sheet) == saved
    (tmp_path / "bad.json").write_text(
        '{"format": "lissom-sheet", "version": 1, "sheet": {"weight": 9}}'
    )
    with pytest.raises(lissom.LissomError, match=r"sheet\.weight must be between -1 and 1"):
        lissom.load_sheet(stander, tmp_path / "bad.json")
    assert transfer.read(sheet) == saved


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.slow
def test_the_page_has_rendered_poses_and_text_stays_text(scene, tmp_path):
    obj = lissom.add_demo_character()
    sheet, secret = obj.lissom.sheet, tmp_path / "secret.png"
    sheet.name = sheet.pitch = sheet.music = HOSTILE
    secret.write_text("no picture")
    sheet.picture = str(secret)
    with pytest.raises(lissom.LissomError, match="no image"):
        lissom.export_sheet(obj, tmp_path / "sheet.html")
    bpy.data.images.new("", 900, 30).save(filepath=str(secret))
    lissom.refresh()
    before = measure.file_state()
    lissom.export_sheet(obj, tmp_path / "sheet.html")
    assert measure.file_state() == before
    page = Page(tmp_path / "sheet.html")
    assert page.texts.count(HOSTILE) == 4
    assert "script" not in dict(page.tags)
    pictures = [
        base64.b64decode(a["src"].partition(",")[2]) for tag, a in page.tags if tag == "img"
    ]
    assert len({*pictures}) == 7
    for picture in pictures[1:]:
        assert str(tmp_path.parent).encode() not in picture
        secret.write_bytes(picture)
        covered = (
            np.reshape(bpy.data.images.load(str(secret)).pixels[:], (320, 240, 4))[..., 3] > 0.5
        )
        assert covered.mean() > 0.03
        assert not (covered[[0, -1]].any() or covered[:, [0, -1]].any())
