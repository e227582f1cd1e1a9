"""The volume and the mute switch of the output device."""

from typing import Self

from pydantic import Field, model_validator

from mac_agent.context import Context
from mac_agent.macos import audio
from mac_agent.macos.audio import Device
from mac_agent.tools import Arguments, tool
from mac_protocol.content import line
from mac_protocol.errors import MacError
from mac_protocol.plans import Card, CardField, Plan, Risk
from mac_protocol.results import Item, Result, Target


class SetVolume(Arguments):
    level: int | None = Field(None, ge=0, le=100, description="The volume in percent.")
    change: int | None = Field(None, ge=-100, le=100, description="Instead of level: points to add, such as 15 or -15.")
    muted: bool | None = Field(None, description="True mutes, false unmutes.")

    @model_validator(mode="after")
    def _is_one_request(self) -> Self:
        if self.level is not None and self.change is not None:
            raise ValueError("Give level or change, not both")
        if self.level is None and self.change is None and self.muted is None:
            raise ValueError("Give level, change or muted")
        return self


def _new_level(device: Device, arguments: SetVolume) -> int | None:
    if arguments.level is None and arguments.change is None:
        return None
    if device.level is None:
        raise MacError(f"macOS cannot change the volume of {line(device.name)}. Use the device's own controls.")
    return arguments.level if arguments.change is None else min(100, max(0, device.level + arguments.change))


def _new_muted(device: Device, arguments: SetVolume) -> bool:
    if arguments.muted is None:
        return device.muted and (arguments.level or arguments.change or 0) <= 0
    if arguments.muted and not device.can_mute:
        raise MacError(f"macOS cannot mute {line(device.name)}.")
    return arguments.muted


def _apply(device: Device, level: int | None, muted: bool) -> Result:
    # Muting comes first and unmuting last, so that no unwanted level is heard in between.
    if muted and not device.muted:
        audio.set_muted(device, True)
    if level is not None:
        audio.set_level(device, level)
    if device.muted and not muted:
        audio.set_muted(device, False)
    # macOS applies a change a moment later, so reading it back could give the old level.
    level = device.level if level is None else level
    volume, sound = "" if level is None else f"Volume: {level}%", "Sound off" if muted else "Sound on"
    return Result(
        ". ".join(filter(None, (volume, sound, f"Output device: {line(device.name)}."))),
        {"level": level, "muted": muted, "device": device.name},
        items=[Item("info", sound if muted or not volume else volume, device.name)],
    )


@tool("system", Risk.WRITE)
def set_volume(context: Context, arguments: SetVolume) -> Plan:
    """Sets or changes the volume of the current output device, or mutes or unmutes it. For "louder" or "quieter" use a
    change of about 15 without asking for a number. A level above 0 or a positive change also unmutes, unless muted is
    true; a negative change leaves a muted device muted."""
    device = audio.output_device()
    level, muted = _new_level(device, arguments), _new_muted(device, arguments)
    fields = [] if level is None else [CardField("Volume (0 to 100)", level, argument="level", kind="number")]
    if device.level is not None:
        fields.append(CardField("Current", f"{device.level}% (muted)" if device.muted else f"{device.level}%"))
    fields += [CardField("Sound", "Off" if muted else "On"), CardField("Output device", device.name)]
    # The card's level is what gets set, also if the volume moves while it waits.
    pinned = {} if arguments.change is None else {"change": None, "level": level, "muted": muted}
    card = Card("Change volume", fields, verb="Set")
    return Plan(lambda: _apply(device, level, muted), card, [Target("audio device", device.name, device.uid)], pinned)
