"""`faro-hw train`: make the built-in reader's model."""

from pathlib import Path
from typing import Annotated

import typer


def train(
    out: Annotated[Path, typer.Option(help="The ONNX file to write.")],
    cards: Annotated[
        Path | None,
        typer.Option(help="The folder of freely licensed packs to learn from, besides drawn ones."),
    ] = None,
    fonts: Annotated[Path, typer.Option(help="Where the typefaces are.")] = Path(
        "/usr/share/fonts"
    ),
    steps: Annotated[int, typer.Option(min=1, help="Batches of 32 pictures.")] = 36_000,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Fixes every random choice.")] = 1,
    checks: Annotated[int, typer.Option(min=1, help="Unseen pictures to try it on.")] = 5000,
) -> None:
    """Train the built-in reader. Running a table does not need this."""
    from vision.training.reader import recipe

    tallies = recipe.train(out, cards, fonts, steps, seed, checks)
    print(f"Wrote {out}. On drawn packs that it was not trained on, many badly photographed:")
    print("threshold  right  refused  wrong  non-cards refused  non-cards read")
    for row in tallies:
        print(
            f"{row.threshold:9.2f}{row.right:7}{row.refused:9}{row.wrong:7}"
            f"{row.no_cards_refused:19}{row.no_cards_read:16}"
        )
