"""Rendering reports. Everything that reaches a template is escaped, so users' text stays text."""

from pathlib import Path
from typing import Any

from reviewer.errors import printable


def render(template: str, **values: Any) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"number": "{:,}".format, "percent": "{:.1%}".format}
    return printable(environment.get_template(template).render(values))
