"""What training needs, checked before it spends any time."""

from importlib.util import find_spec
from pathlib import Path

from vision.errors import VisionError


def require_writable(out: Path) -> None:
    if out.is_dir() or not out.parent.is_dir():
        raise VisionError(f"Cannot write the model {out}. Give a file in a folder that exists.")


def require_torch() -> None:
    if not (find_spec("torch") and find_spec("onnx")):
        raise VisionError(
            'Training needs PyTorch and ONNX. In the source folder, run `pip install ".[train]"`.'
        )
