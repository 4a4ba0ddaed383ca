"""Fills the templates. Everything in them is escaped, since names and values are outside text."""

from typing import Any

import jinja2

from footfall_analyzer.dashboard import assets, wording
from footfall_analyzer.dashboard.addresses import Address, path_of
from footfall_analyzer.plurals import counted
from footfall_analyzer.questions.parameters import as_typed

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals |= {
    "Address": Address,
    "as_typed": as_typed,
    "assets": assets,
    "path_of": path_of,
    "wording": wording,
}
_templates.filters |= {
    "ago": wording.ago,
    "counted": counted,
    "label": wording.label,
    "zip_labels": lambda names: [(name, wording.label(name)) for name in names],
    "moment": wording.moment,
    "sentence": wording.sentence,
    "written": wording.written,
}


def render(template: str, **values: Any) -> str:
    return _templates.get_template(f"{template}.html").render(values)
