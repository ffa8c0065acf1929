"""The files that are made from the settings models.

After a setting changes, `python -m tests.commissioning.reference` writes them again.
"""

from pathlib import Path

from faro_hw.commissioning.settings_template import default_of, description_of, settings_text
from faro_hw.service.settings import all_settings

PROJECT = Path(__file__).parents[2]
_HEADING = "## Every setting\n"


def made_files():
    page = PROJECT / "docs/owners/settings.md"
    written_by_hand = page.read_text("utf-8").partition(_HEADING)[0]
    return {
        PROJECT / "config/faro-hw.toml": settings_text({}),
        page: written_by_hand + _HEADING + _tables(),
    }


def _tables():
    lines, last_section = [], None
    for name, field in all_settings().items():
        section, _, key = name.rpartition(".")
        if section != last_section:
            title = f"`[{section}]`" if section else "Above the first section"
            lines += ["", f"### {title}", "", "| Setting | Default | Meaning |", "|---|---|---|"]
        last_section, default = section, default_of(name, field)
        lines.append(f"| `{key}` | {f'`{default}`' if default else ''} | {description_of(field)} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for path, text in made_files().items():
        path.write_text(text, "utf-8")
