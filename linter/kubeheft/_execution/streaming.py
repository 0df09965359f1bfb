"""Whether one program's informers stream their first sync."""

from collections.abc import Callable

from msgspec.structs import replace

from kubeheft._deploy.shipped import Launch, Shipped, Switch
from kubeheft._execution.runs import Run
from kubeheft._facts import Place, Via, WatchListSetting


def streaming_in(
    setting: WatchListSetting, run: Run, shipped: Shipped, is_reached: Callable[[Place], bool]
) -> WatchListSetting:
    """The setting as it is in one run, once the switches in code and manifests are applied.

    `is_reached` tells whether a switch in the code is this program's.
    """
    switches = [(each.enabled, each.place) for each in setting.switches if is_reached(each.place)]
    switches += [
        (each.enabled, each.place)
        for each in shipped.switches
        if each.alpha in setting.reads_alpha and _concerns(each, run, shipped, setting.module)
    ]
    # A switch whose value is only known at run time counts as on: unknown raises no finding.
    for wanted in (True, False):
        if place := next((place for enabled, place in switches if (enabled is not False) == wanted), None):
            note = f"{setting.switch_name} is switched {'on' if wanted else 'off'} here"
            return replace(setting, enabled=wanted, decided_at=Via(place, note), explicit=True, switches=())
    return replace(setting, switches=())


def _concerns(switch: Switch, run: Run, shipped: Shipped, module: str) -> bool:
    """Whether a switch in a manifest or an image applies to the run.

    One that belongs to no known container holds for the modules around it and below it.
    """
    holders = [launch for launch in shipped.launches if switch.holder in _holders(launch)]
    if holders and run.executable.location:
        return any(launch.executable == run.executable and run.launch in (None, launch) for launch in holders)
    if switch.holder and run.launch:
        return False
    home = max((each for each in shipped.modules if switch.place.path.startswith(f"{each}/")), key=len, default="")
    return f"{module}/".startswith(f"{home}/")


def _holders(launch: Launch) -> tuple[Place, ...]:
    return (launch.container.place, launch.stage.place) if launch.stage else (launch.container.place,)
