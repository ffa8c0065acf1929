"""The manual's links lead somewhere, and its commands and samples match the product."""

import json
import re
import shlex
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from faro_hw.cli.main import app
from faro_hw.records.public import PublicState

PROJECT = Path(__file__).parents[1]
PAGES = sorted(
    [*PROJECT.glob("*.md"), *PROJECT.glob("docs/**/*.md"), *PROJECT.glob("hardware/*.md")]
)
# faro-table is faro-hw, run as the service's user. "faro-hw head" is the text that the log signs.
PROGRAM = re.compile(r"(?:\$ )?faro-(?:hw|table)(?= |$)(?! head\b)")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))


def blocks(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def spans(page):
    return [span for block in blocks(page) for span in block.children or []]


def anchors(page):
    """Of its headings, as GitHub makes them."""
    found, tokens = set(), blocks(page)
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            words = "".join(span.content for span in heading.children).lower()
            anchor = first = re.sub(r"[^\w\- ]", "", words).replace(" ", "-")
            repeats = 0
            while anchor in found:
                repeats += 1
                anchor = f"{first}-{repeats}"
            found.add(anchor)
    return found


def links(page):
    """Each relative link and picture: as it is written, its file, and its anchor."""
    for span in spans(page):
        written = span.attrGet("href") or span.attrGet("src")
        if written and not (url := urlsplit(written)).scheme:
            target = (page.parent / unquote(url.path)).resolve() if url.path else page
            yield written, target, unquote(url.fragment)


def broken_links(page):
    return [
        written
        for written, target, anchor in links(page)
        if not target.exists()
        or (anchor and target.suffix == ".md" and anchor not in anchors(target))
    ]


def command_lines(page):
    """From code blocks, and from code within a sentence."""
    code = [block.content for block in blocks(page) if block.type in ("fence", "code_block")]
    code += [span.content for span in spans(page) if span.type == "code_inline"]
    lines = "\n".join(code).replace("\\\n", " ").splitlines()
    return [line.strip() for line in lines if PROGRAM.match(line.strip())]


def unknown_words(line):
    """The commands and flags in it that faro-hw does not have."""
    # Brackets mark what is optional, and a pipe or a redirection ends the command.
    line = re.split(r" (?:\||>>?|&&) ", re.sub(r"[\[\]]", "", PROGRAM.sub("", line, count=1)))[0]
    words, command = shlex.split(line, comments=True), get_command(app)
    while words and hasattr(command, "commands") and not words[0].startswith("-"):
        if words[0] not in command.commands:
            return words[:1]
        command = command.commands[words.pop(0)]
    flags = {flag for param in command.params for flag in (*param.opts, *param.secondary_opts)}
    given = [word.partition("=")[0] for word in words if word.startswith("--")]
    return [flag for flag in given if flag not in {*flags, "--help"}]


@each_page
def test_every_link_and_anchor_resolves(page):
    assert broken_links(page) == []


@each_page
def test_every_command_and_flag_exists(page):
    assert {line: words for line in command_lines(page) if (words := unknown_words(line))} == {}


def test_the_readme_links_to_every_page():
    readme = PROJECT / "README.md"
    assert set(PAGES) - {target for _, target, _ in links(readme)} == {readme}


def test_the_sample_state_has_the_fields_that_are_published():
    page = PROJECT / "docs/integrators/mqtt.md"
    samples = [json.loads(block.content) for block in blocks(page) if block.info == "json"]
    (state,) = [sample for sample in samples if "phase" in sample]
    assert PublicState.model_validate(state).model_dump(mode="json") == state


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `[box]`'s lid\n\n```sh\n# A comment\n```\n\n"
        "[a](#the-boxs-lid) [b](page.md#a-comment) [c](https://example.org/#x)\n\n"
        "| A table |\n|---|\n| ![d](gone.svg) |\n"
    )
    assert broken_links(page) == ["page.md#a-comment", "gone.svg"]


def test_a_wrong_command_or_flag_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```sh\n"
        "faro-hw demo --no-browser  # not --this\n"
        "$ faro-hw run --fast \\\n  [--slow] | grep --count x\n"
        "```\n\n"
        "Then `faro-table audit mend`, in `faro-hw.toml`.\n"
    )
    assert list(map(unknown_words, command_lines(page))) == [[], ["--slow"], ["mend"]]
