"""Fitting four sides to the straight edges nearby, to a fraction of a pixel."""

import cv2
import numpy as np

from vision.pictures import Image, Quad, quarter_turned, side_lengths

_MIN_EDGE_LEVELS = 4.0

# Each side is probed at stations along it, clear of a card's round corners, and at steps across.
_STATIONS = np.linspace(0.08, 0.92, 28, dtype=np.float32)
_REACH = 6
_STEPS = np.arange(-_REACH - 1, _REACH + 2, dtype=np.float32)
_ENDS = np.mgrid[: 2 * _REACH + 1, : 2 * _REACH + 1].reshape(2, -1).T
_LINES = np.rint(np.linspace(_ENDS[:, 0], _ENDS[:, 1], len(_STATIONS)).T).astype(np.intp)
_ON_LINE = np.eye(2 * _REACH + 1, dtype=np.float32)[_LINES].reshape(len(_LINES), -1)
_NEARNESS = (1 - 0.012 * np.abs(_ENDS - _REACH).sum(axis=1)).astype(np.float32)


def fit_to_edges(image: Image, quad: Quad) -> Quad:
    """Moves each side to the straight edge nearby, by up to 4% of the quad's width."""
    quad = quad.astype(np.float32)
    along = quarter_turned(quad) - quad
    lengths = side_lengths(quad)
    step_px = max(0.8, float(lengths.min()) / 150)
    outward = along[:, ::-1] * np.array([step_px, -step_px], np.float32) / lengths[:, None]
    stations = quad[:, None] + along[:, None] * _STATIONS[:, None]
    probes = stations[:, :, None] + outward[:, None, None] * _STEPS[:, None]
    probes = probes.reshape(-1, len(_STEPS), 2)
    profiles = cv2.remap(
        image, probes[..., 0], probes[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    ).astype(np.float32)
    change = (profiles[:, 2:] - profiles[:, :-2]).reshape(4, len(_STATIONS), -1, 3)

    # A faint edge that runs the whole way must beat bold print that runs part of it. Signs are
    # kept, so that the grain of wood or carpet cancels out.
    compressed = (np.sign(change) * np.log1p(np.abs(change) / 3)).reshape(4, -1, 3)
    totals = _ON_LINE @ compressed
    best = _LINES[(np.linalg.norm(totals, axis=2) * _NEARNESS).argmax(axis=1)]
    on_line = np.take_along_axis(change, best[..., None, None], axis=2)[:, :, 0]
    usual = np.sort(on_line, axis=1)[:, len(_STATIONS) // 2]
    usual /= np.linalg.norm(usual, axis=1, keepdims=True) * 3**0.5 + 1e-6
    edges = np.einsum("sijc,sc->sij", change, usual)
    cells = np.clip(best[..., None] + np.arange(-1, 2), 0, 2 * _REACH)
    near = np.maximum(np.take_along_axis(edges, cells, axis=2), 0)
    grain = np.sort(np.abs(edges), axis=2)[..., 4].mean(axis=1, keepdims=True)
    shows = near.max(axis=2) > np.maximum(_MIN_EDGE_LEVELS, 3 * grain)
    offsets = (near**2 * (cells - _REACH)).sum(axis=2) / ((near**2).sum(axis=2) + 1e-6)

    lines = []
    for side in range(4):
        enough = shows[side].sum() >= len(_STATIONS) // 3
        points = stations[side] + offsets[side, :, None] * outward[side]
        on_edge = (points[shows[side]] if enough else stations[side]).astype(np.float32)
        dx, dy, x, y = cv2.fitLine(on_edge, cv2.DIST_L2, 0, 0.01, 0.01).ravel().tolist()
        lines.append((dy, -dx, dx * y - dy * x))
    crossings = np.cross(np.array(lines)[[3, 0, 1, 2]], np.array(lines))
    if np.abs(crossings[:, 2]).min() < 0.2:
        return quad
    return np.asarray(crossings[:, :2] / crossings[:, 2:], np.float32)
