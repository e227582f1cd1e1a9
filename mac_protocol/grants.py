"""Which tools may run: `mail=read+draft,calendar=all,*=none,-open_url`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

from mac_protocol.errors import Invalid
from mac_protocol.plans import Risk

AREAS = (
    *("files", "mail", "messages", "notes", "contacts", "calendar", "reminders", "photos", "maps", "music"),
    *("apps", "system", "clipboard", "browser", "screen", "web"),
)
_OFF_BY_DEFAULT = ("clipboard", "browser", "screen", "web")
_DEFAULT_CLASSES = frozenset({Risk.READ, Risk.DRAFT, Risk.WRITE})


@dataclass(frozen=True)
class Policy:
    classes: Mapping[str, frozenset[Risk]]
    tools_off: frozenset[str] = frozenset()

    @classmethod
    def default(cls) -> Self:
        return cls({area: frozenset() if area in _OFF_BY_DEFAULT else _DEFAULT_CLASSES for area in AREAS})

    @classmethod
    def everywhere(cls, *classes: Risk) -> Self:
        return cls(dict.fromkeys(AREAS, frozenset(classes)))

    @classmethod
    def of_key(cls, text: str, tools: Collection[str] | None) -> Self:
        """In a key's grant, an area that is not named gets nothing."""
        return cls.parse(text, tools, unnamed=cls.everywhere())

    @classmethod
    def parse(cls, text: str, tools: Collection[str] | None, unnamed: "Policy | None" = None) -> Self:
        """Areas that `text` does not name keep their default, unless it has `*`. A typing error is never skipped.

        `tools` is None for a policy whose tool names were checked earlier.
        """
        named: dict[str, frozenset[Risk]] = {}
        off: set[str] = set()
        for entry in (part.strip() for part in text.lower().split(",")) if text.strip() else ():
            area, equals, classes = (part.strip() for part in entry.partition("="))
            if entry.startswith("-"):
                tool = entry[1:].strip()
                if tools is not None and tool not in tools:
                    raise Invalid(f'The grant turns off "{tool}", which is no tool. See `orbit-mac tools --all`.')
                off.add(tool)
            elif not equals:
                raise Invalid(f'The grant entry "{entry}" is neither area=class+class nor -tool_name.')
            elif area not in (*AREAS, "*"):
                raise Invalid(f'The grant names the unknown area "{area}". Areas: {", ".join(AREAS)}, or *.')
            elif area in named:
                raise Invalid(f'The grant names "{area}" twice. Join its classes with +.')
            else:
                named[area] = _parse_classes(classes)
        default = (unnamed or cls.default()).classes
        return cls({area: named.get(area, named.get("*", default[area])) for area in AREAS}, frozenset(off))

    def __str__(self) -> str:
        """Names every area, so that it means the same whatever its reader does with one that is not named."""
        areas = (f"{area}={'+'.join(sorted(self.classes[area])) or 'none'}" for area in AREAS)
        return ",".join([*areas, *(f"-{tool}" for tool in sorted(self.tools_off))])

    def __and__(self, other: "Policy") -> "Policy":
        shared = {area: self.classes[area] & other.classes[area] for area in AREAS}
        return Policy(shared, self.tools_off | other.tools_off)

    def allows(self, tool: str, area: str, risk: Risk) -> bool:
        return tool not in self.tools_off and risk in self.classes.get(area, ())


def _parse_classes(text: str) -> frozenset[Risk]:
    if text in ("all", "none"):
        return frozenset(Risk if text == "all" else ())
    try:
        return frozenset(Risk(name.strip()) for name in text.split("+"))
    except ValueError:
        raise Invalid(f'"{text}" is no list of classes. Use all, none, or some of {"+".join(Risk)}.') from None
