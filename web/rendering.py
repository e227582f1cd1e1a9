"""The template environment, with the filters and globals that every template has."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from web import diffs, formats, links, markdown, slots, times
from web.assets import asset
from web.icons import icon
from web.patches import changed_files
from web.visit import rendering_for


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "ago": times.ago,
        "when": times.when,
        "clock": times.clock,
        "day": times.day,
        "local": times.local,
        "duration": times.duration,
        "markdown": markdown.render,
        "part": markdown.part_of,
        "without_title": markdown.without_title,
        "passage": formats.passage,
        "diff": diffs.render,
        "changed_files": changed_files,
        "marked": formats.marked,
        "number": formats.number,
        "counted": formats.counted,
        "money": formats.money,
        "words": formats.words,
        "hue": formats.hue,
        "segment": links.segment,
    }
    environment.globals |= {
        "asset": asset,
        "icon": icon,
        "slots": slots,
        "links": links,
        "current_visit": rendering_for.get,
    }
    for name in ("ui", "things"):
        environment.globals[name] = environment.get_template(f"{name}.html").module
    return environment
