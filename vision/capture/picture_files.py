"""Opening a picture file."""

from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps

from vision.errors import VisionError
from vision.pictures import Image

MAX_MEGAPIXELS = 64
_WORKING_SIDE_PX = 1280


def load_picture(path: Path) -> Image:
    """A picture file as BGR, upright as its camera meant, and no larger than reading needs."""
    try:
        with _open(path) as file:
            if file.width * file.height > MAX_MEGAPIXELS * 10**6:
                raise PIL.Image.DecompressionBombError
            file.thumbnail((_WORKING_SIDE_PX, _WORKING_SIDE_PX))
            picture = PIL.ImageOps.exif_transpose(file)
    except PIL.Image.DecompressionBombError:
        raise VisionError(
            f"The picture {path} has over {MAX_MEGAPIXELS} megapixels. Scale it down."
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or is not a picture"
        raise VisionError(
            f"The picture {path} cannot be read: {cause}. Give a JPEG, PNG or HEIC file."
        ) from None
    if picture.mode.startswith("I;16"):
        picture = PIL.Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    if picture.has_transparency_data:
        white = PIL.Image.new("RGBA", picture.size, "white")
        picture = PIL.Image.alpha_composite(white, picture.convert("RGBA"))
    return cv2.cvtColor(np.asarray(picture.convert("RGB")), cv2.COLOR_RGB2BGR)


def _open(path: Path) -> PIL.Image.Image:
    try:
        return PIL.Image.open(path)
    except PIL.UnidentifiedImageError:
        # The HEIC codecs take time and memory to load, and few pictures need them.
        import pillow_heif

        pillow_heif.register_heif_opener()
        return PIL.Image.open(path)
