"""Opening a picture file."""

from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps

from vision.errors import VisionError
from vision.pictures import Image

MOST_MEGAPIXELS = 64
_WORKING_SIDE_PX = 1280


def load_picture(path: Path) -> Image:
    """A picture file as BGR, upright as its camera meant, and no larger than reading needs."""
    try:
        with PIL.Image.open(path) as file:
            if file.width * file.height > MOST_MEGAPIXELS * 10**6:
                raise PIL.Image.DecompressionBombError
            file.thumbnail((_WORKING_SIDE_PX, _WORKING_SIDE_PX))
            picture = PIL.ImageOps.exif_transpose(file)
    except PIL.Image.DecompressionBombError:
        raise VisionError(
            f"The picture {path} has over {MOST_MEGAPIXELS} megapixels. Scale it down."
        ) from None
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or is not a picture"
        raise VisionError(
            f"The picture {path} cannot be read: {cause}. Give a JPEG or PNG file."
        ) from None
    if picture.mode.startswith("I;16"):
        picture = PIL.Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    white = PIL.Image.new("RGBA", picture.size, "white")
    opaque = PIL.Image.alpha_composite(white, picture.convert("RGBA"))
    return cv2.cvtColor(np.asarray(opaque), cv2.COLOR_RGBA2BGR)
