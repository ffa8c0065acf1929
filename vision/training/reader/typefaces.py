"""The font files that indices are set in, by the Debian package that holds them."""

from collections.abc import Mapping
from pathlib import Path

from vision.errors import VisionError

TRAINED_ON = {
    "fonts-urw-base35": "C059-Bold.otf C059-Roman.otf NimbusMonoPS-Bold.otf NimbusRoman-Bold.otf "
    "NimbusSans-Bold.otf NimbusSans-Regular.otf NimbusSansNarrow-Bold.otf P052-Bold.otf "
    "URWBookman-Demi.otf URWBookman-Light.otf URWGothic-Book.otf URWGothic-Demi.otf",
    "fonts-roboto-slab": "RobotoSlab-Bold.otf RobotoSlab-Light.otf RobotoSlab-Regular.otf",
    "fonts-open-sans": "OpenSans-CondBold.ttf OpenSans-CondLight.ttf OpenSans-Semibold.ttf",
    "fonts-league-spartan": "LeagueSpartan-Bold.otf LeagueSpartan-Regular.otf",
    "fonts-oldstandard": "OldStandard-Bold.ttf",
    "fonts-routed-gothic": "routed-gothic.ttf routed-gothic-narrow.ttf",
    "fonts-sil-charis": "CharisSIL-Bold.ttf CharisSIL-Regular.ttf",
    "fonts-quicksand": "Quicksand-Bold.ttf",
    "fonts-cmu": "cmunbx.ttf cmunobx.ttf cmunorm.ttf cmunssdc.ttf cmuntb.ttf",
    "fonts-opendin": "OSP-DIN.ttf",
    "fonts-dejavu-core": "DejaVuSans.ttf DejaVuSansMono-Bold.ttf DejaVuSerif-Bold.ttf "
    "DejaVuSerif.ttf",
}
HELD_OUT = {
    "fonts-crosextra-caladea": "Caladea-Bold.ttf Caladea-Regular.ttf",
    "fonts-crosextra-carlito": "Carlito-Bold.ttf Carlito-Regular.ttf",
    "fonts-b612": "B612-Bold.otf B612-Regular.otf",
}


def find_typefaces(packages: Mapping[str, str], folder: Path) -> dict[str, list[Path]]:
    """Every file must be there, since another set of them would train another model."""
    found = {path.name: path for path in sorted(folder.rglob("*.?tf"))}
    lacking = [name for name, files in packages.items() if not found.keys() >= set(files.split())]
    if lacking:
        raise VisionError(
            f"{folder} lacks typefaces that training needs. Install them with "
            f"`sudo apt install {' '.join(lacking)}`, or name their folder with --fonts."
        )
    return {name: [found[file] for file in files.split()] for name, files in packages.items()}
