"""Make Playable: the layers and parameters that answer to the three controllers."""

from dataclasses import replace

from ...errors import LissomError
from ...layers.blend_space.settings import Footing
from ...layers.flip import Flip
from ...layers.kind import Tier
from ...layers.layer import Layer
from ...layers.lean import Lean
from ...layers.plant_feet import PlantFeet, Surface
from ...layers.states import States
from ...layers.states.settings import Condition, Plays, State, Style, Test, Transition
from ...layers.strafe import Strafe
from ...layers.stride import Stride
from ...motion.gait.key_poses import KeyPose
from ...play import pilot
from ...work import finish
from .. import characters, markup, presets, repertoire, stack, strafe_sets
from ..characters import Character


def is_playable(obj: Character) -> bool:
    return (
        characters.is_character(obj)
        and any(layer.kind == States.kind for layer in obj.lissom.layers)
        and all(name in obj.lissom.parameters for name in pilot.PARAMETERS)
    )


def make(obj: Character) -> list[str]:
    """Returns warnings. A Strafe that it has is used, and other layers that move it are muted."""
    markup.ensure(obj)
    if is_playable(obj):
        return _mend(obj)
    if len(finish(repertoire.of(obj, [])).given.body.legs) != 2:
        raise LissomError("Make Playable needs two legs; check the markup under Character.")
    stored = obj.lissom.layers
    rivals = [own.name for own in stored if _is_rival(own.read())]
    strafe = next((name for name in rivals if stored[name].kind == Strafe.kind), "")
    rivals = [name for name in rivals if name != strafe]
    layers = [own for own in _layers(strafe or "Strafe") if not (strafe and own.name == strafe)]
    added = {
        own.kind: own.name for own in stack.add(obj, layers, dict.fromkeys(pilot.PARAMETERS, 0.0))
    }
    settings = stored[strafe or added[Strafe.kind]].strafe
    if not any(slot.action for own in settings.sets for slot in own.slots):
        finish(strafe_sets.generate(obj, settings, [], fills_empty_sets=True))
    for name in rivals:
        stored[name].mute = True
    for own in (own.plant_feet for own in stored if own.kind == PlantFeet.kind):
        own.ground = Surface.PLAY.name if own.ground == Surface.ANIMATED.name else own.ground
    obj.lissom.layers_index, obj.lissom.live = stored.find(added[States.kind]), True
    return [f"'{name}' was muted, since the states now move the character." for name in rivals]


def _mend(obj: Character) -> list[str]:
    """Put back the layers that its states play, and that were deleted."""
    stored = obj.lissom.layers
    wanted = {name for own in stored if own.kind for name in own.read().settings.nests()}
    lost = [layer for layer in _layers() if layer.name in wanted - {*stored.keys()}]
    if not lost:
        raise LissomError(f"'{obj.name}' is playable already.")
    for added in stack.add(obj, lost):
        if added.kind == "strafe":
            finish(strafe_sets.generate(obj, added.strafe, [], fills_empty_sets=True))
    return [f"'{layer.name}' was missing, and was added again." for layer in lost]


def _is_rival(layer: Layer) -> bool:
    return not layer.mute and layer.settings.rank() <= Tier.CARRIAGE


def _layers(strafe: str = "Strafe") -> list[Layer]:
    def preset(name: str, **changes: str) -> Layer:
        layer = presets.load(name).layers[0]
        return replace(layer, name=layer.name or layer.settings.label, **changes)

    buffeting = replace(preset("air_shake"), name="Turbulence")
    gusts = replace(buffeting.settings, parameter="turbulence", silent_at=0.0, full_at=0.4, seed=2)
    return [
        Layer(Stride(), "Stride"),
        replace(preset("strafe"), name=strafe),
        preset("flight_grid"),
        Layer(_machine(strafe), "States"),
        Layer(Lean(face_velocity=False)),
        Layer(Flip(duration=0.6), "Flip"),
        preset("light_land"),
        preset("turn_additives", weight_parameter="flying"),
        preset("air_shake", weight_parameter="flying"),
        replace(buffeting, settings=gusts, weight_parameter="flying"),
        preset("crash", weight_parameter="crash"),
        Layer(PlantFeet(Surface.PLAY, reach=75.0)),
    ]


def _machine(strafe: str) -> States:
    def way(to: str, seconds: float, **wanted: bool) -> Transition:
        """Each parameter is on or off, but for `rise`, which is up or down."""
        conditions = tuple(
            Condition(name, Test.ABOVE if is_on else Test.BELOW, 0.0 if name == "rise" else 0.5)
            for name, is_on in wanted.items()
        )
        return Transition(to, conditions=conditions, seconds=seconds)

    leaving = way("Rise", 0.15, air=True, rise=True), way("Fall", 0.3, air=True)
    landing = way("Combat", 0.12, air=False, combat=True), way("Move", 0.12, air=False)
    turning_over = replace(way("Fall", 0.4, rise=False), style=Style.CROSSFADE)
    dropping = way("Fall", 0.5, flying=False, air=True), way("Move", 0.25, flying=False)
    air = State(plays=Plays.POSE, feet=Footing.AIR)
    states = (
        State(
            "Move",
            Plays.LAYER,
            layer="Stride",
            transitions=(*leaving, way("Combat", 0.25, combat=True)),
        ),
        State(
            "Combat",
            Plays.LAYER,
            layer=strafe,
            transitions=(*leaving, way("Move", 0.25, combat=False)),
        ),
        replace(air, name="Rise", pose=KeyPose.RISING, transitions=(*landing, turning_over)),
        replace(
            air,
            name="Fall",
            pose=KeyPose.FALLING,
            transitions=(*landing, way("Rise", 0.2, rise=True)),
        ),
        State("Fly", Plays.LAYER, layer="Flight Grid", feet=Footing.AIR, transitions=dropping),
    )
    return States(states, anywhere=(way("Fly", 0.4, flying=True),))
