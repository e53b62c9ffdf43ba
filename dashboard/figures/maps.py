"""Maps, drawn as one polygon trace for each colour. A click reports [node]."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go
from PIL import Image, ImageDraw, ImageOps
from plotly.colors import sample_colorscale

from ...core.arrays import Floats, Ints
from .style import FAINT, OUTLINE, Classes, figure, ink, targets

SHADES = 24
MOSAIC_PIXELS = 1800


@dataclass(frozen=True, eq=False)
class Sheet:
    """Where the nodes lie, what the pointer tells about each, and the width in pixels that the figure will have."""

    positions: Floats
    lattice: str
    hover: Sequence[str]
    width: int = 560
    marked: Sequence[int] = ()
    on_its_side: bool = False

    @property
    def bounds(self) -> Floats:
        """[[left, bottom], [right, top]]."""
        return np.array([self.positions.min(axis=0) - 0.6, self.positions.max(axis=0) + 0.6])

    @property
    def cell(self) -> float:
        """Pixels from one node to the next."""
        across, down = np.ptp(self.bounds, axis=0)
        return float(min((self.width - 16) / across, 0.72 * self.width / down, 620 / down, 72))

    def outlines(self, nodes: Any, size: Any = 0.96) -> dict[str, Any]:
        """A trace of these nodes' cells, with gaps between them."""
        corners, radius = (6, 3**-0.5) if self.lattice == "hex" else (4, 2**-0.5)
        angles = 2 * np.pi * np.arange(corners + 2) / corners + np.pi / 4 * (corners == 4)
        ring = radius * np.column_stack([np.cos(angles), np.sin(angles)])
        ring[-1] = np.nan
        if not self.on_its_side:
            ring = ring[:, ::-1]
        points = (self.positions[nodes, None] + ring * np.reshape(size, (-1, 1, 1))).reshape(-1, 2).astype(np.float32)
        return {"type": "scatter", "mode": "lines", "x": points[:, 0], "y": points[:, 1], "hoverinfo": "skip"}


def node_hover(labels: Ints, training: Ints, test: Ints, classes: Classes, word: str = "Node") -> list[str]:
    """For each node: its class, and the classes of the images that it won."""

    def listed(counts: Ints) -> str:
        top = sorted(np.flatnonzero(counts).tolist(), key=lambda code: -counts[code])
        return (
            ", ".join(f"{counts[code]} {classes.escaped[code]}" for code in top[:3]) + (", …" if len(top) > 3 else "")
            or "none"
        )

    return [
        f"<b>{word} {node + 1}</b>: {classes.escaped[label]}"
        f"<br>Training: {listed(training[node])}<br>Test: {listed(test[node])}"
        for node, label in enumerate(labels.tolist())
    ]


def class_map(sheet: Sheet, labels: Ints, colours: Sequence[str], hits: Ints | None = None, most: int = 1) -> go.Figure:
    """Nodes in their class's colour. With `hits`, a cell's area shows its count, on a scale up to `most`."""
    if hits is None:
        return _drawn(sheet, _filled(sheet, labels, [*colours, FAINT]))
    pale = _filled(sheet, labels, [*(f"rgba{(*bytes.fromhex(c[1:]), 0.22)}" for c in colours), FAINT])
    won = np.flatnonzero(hits)
    solid = [*colours, "#8a8a8a"]
    size = 0.5 + 0.46 * np.sqrt(hits / max(most, 1))
    traces = [*pale, *_filled(sheet, np.where(hits > 0, labels, -2), solid, size)]
    if sheet.cell >= 15:
        font = {"size": float(np.clip(0.36 * sheet.cell, 7, 14)), "color": [ink(solid[code]) for code in labels[won]]}
        x, y = sheet.positions[won].T
        text = [str(count) for count in hits[won]]
        traces.append(
            {"type": "scatter", "mode": "text", "x": x, "y": y, "text": text, "textfont": font, "hoverinfo": "skip"}
        )
    return _drawn(sheet, traces)


def value_map(sheet: Sheet, values: Floats, low: float, high: float, scale: str = "Viridis") -> go.Figure:
    """Nodes shaded by a number, with a colour bar. NaN leaves a node blank."""
    known = np.isfinite(values)
    shade = np.clip((np.where(known, values, low) - low) / ((high - low) or 1) * SHADES, 0, SHADES - 1).astype(int)
    shades = [*sample_colorscale(scale, list((np.arange(SHADES) + 0.5) / SHADES)), FAINT]
    bar = {"orientation": "h", "thickness": 8, "len": 0.6, "y": 0, "yanchor": "top", "outlinewidth": 0, "nticks": 5}
    marker = {"color": [low], "cmin": low, "cmax": high, "colorscale": scale, "showscale": True, "colorbar": bar}
    legend = {"type": "scatter", "x": [None], "y": [None], "mode": "markers", "marker": marker, "hoverinfo": "skip"}
    hover = [
        f"{text}<br>Value: {value:.3g}" if ok else text
        for text, value, ok in zip(sheet.hover, values, known, strict=True)
    ]
    return _drawn(sheet, [*_filled(sheet, np.where(known, shade, -1), shades), legend], hover=hover, below=44)


def mosaic(sheet: Sheet, labels: Ints, colours: Sequence[str], thumbnails: Mapping[int, bytes]) -> go.Figure:
    """Each node's typical image, in a frame of its class's colour."""
    (left, bottom), (right, top) = sheet.bounds
    scale = min(2 * sheet.cell, MOSAIC_PIXELS / max(right - left, top - bottom))
    side = max(2, round(0.84 * scale))
    canvas = Image.new("RGBA", (round((right - left) * scale), round((top - bottom) * scale)))
    mask = Image.new("L", (4 * side, 4 * side), 0 if sheet.lattice == "hex" else 255)
    ImageDraw.Draw(mask).ellipse((0, 0, 4 * side, 4 * side), fill=255)
    mask = mask.reduce(4)
    for node, content in thumbnails.items():
        if content:
            tile = ImageOps.fit(Image.open(io.BytesIO(content)), (side, side)).convert("RGBA")
            tile.putalpha(mask)
            x, y = sheet.positions[node]
            canvas.alpha_composite(tile, (round((x - left) * scale - side / 2), round((top - y) * scale - side / 2)))
    encoded = io.BytesIO()
    canvas.save(encoded, "WEBP", quality=80, method=0)
    place = {"x": left, "y": top, "sizex": right - left, "sizey": top - bottom, "xref": "x", "yref": "y"}
    image = {"source": f"data:image/webp;base64,{base64.b64encode(encoded.getvalue()).decode()}", "sizing": "stretch"}
    return _drawn(sheet, _filled(sheet, labels, [*colours, FAINT], 0.99), images=[image | place])


def _filled(sheet: Sheet, codes: Ints, colours: Sequence[str], size: Any = 0.96) -> list[dict[str, Any]]:
    """A trace for each code in use. -1 takes the last colour, and -2 is not drawn."""
    size = np.broadcast_to(size, len(codes))
    return [
        sheet.outlines(codes == code, size[codes == code])
        | {"fill": "toself", "fillcolor": colours[code], "line": {"width": 0.5 * (code < 0), "color": OUTLINE}}
        for code in np.unique(codes[codes > -2]).tolist()
    ]


def _drawn(
    sheet: Sheet, traces: list[dict[str, Any]], hover: Sequence[str] | None = None, below: int = 4, **layout: Any
) -> go.Figure:
    for line in ({"width": 6, "color": "#ffffff"}, {"width": 3, "color": "#111111"}) if len(sheet.marked) else ():
        traces.append(sheet.outlines(list(sheet.marked), 1.1) | {"line": line})
    (left, bottom), (right, top) = sheet.bounds
    nodes = [[node] for node in range(len(sheet.positions))]
    axis = {"visible": False, "fixedrange": True}
    return figure(
        [*traces, targets(sheet.positions[:, 0], sheet.positions[:, 1], hover or sheet.hover, nodes, 0.8 * sheet.cell)],
        round(sheet.cell * (top - bottom)) + 24 + below,
        margin={"l": 4, "r": 4, "t": 24, "b": below},
        xaxis=axis | {"range": [left, right]},
        yaxis=axis | {"range": [bottom, top], "scaleanchor": "x"},
        **layout,
    )
