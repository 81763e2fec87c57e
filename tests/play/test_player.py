"""Stepping a stack one frame at a time."""

import numpy as np
import pytest

from lissom.addon.layers.impulse.settings import Impulse
from lissom.addon.layers.modifier.settings import Modifier
from lissom.addon.play.player import Player, Recording
from support import arrays, measure

pytestmark = pytest.mark.maths
FPS = 4  # so that a few steps outlast the history that is kept
LAYERS = Modifier(amount_variation=0.5, scale_parameter="force"), Impulse(variation=1.0)


def played(seconds, *, records=False):
    player = Player(arrays.body(), arrays.standing(0), 0, FPS)
    player.use(arrays.stack(*LAYERS, parameters=["force"]))
    player.recording = Recording(0) if records else None
    blocks = [
        player.step(np.eye(4), {"force": np.sin(frame)}, {} if frame % 3 else {"action": 1.0})
        for frame in range(seconds * FPS)
    ]
    return player, blocks


@pytest.mark.slow
def test_its_history_stops_growing():
    _, blocks = played(90)
    sizes = np.array([(len(b.events), len(b.parameters["force"].times)) for b in blocks])
    assert (sizes[180:].max(axis=0) <= sizes[:180].max(axis=0)).all()


def test_what_it_dropped_changes_nothing_of_the_take():
    player, blocks = played(40, records=True)
    take = player.recording
    assert len(blocks[-1].events) < len(take.events)
    solved = arrays.solve(
        arrays.standing(40 - 1 / FPS, fps=FPS),
        *LAYERS,
        events=[(event.time, event.name) for event in take.events],
        parameters={"force": dict(zip(take.frames / FPS, take.values["force"], strict=True))},
    )
    measure.assert_same(np.concatenate([*map(arrays.joints, blocks)]), arrays.joints(solved))
