"""Small multiples of arrays, and the pictures of classifiers that have no map."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from PIL import Image

from ...core.arrays import Array, Floats, Ints
from .style import Classes, figure, shortened, targets

SIDE = 256


def panels(
    arrays: Sequence[Array],
    titles: Sequence[str],
    per_row: int,
    *,
    width: int = 560,
    shared: bool = False,
    ids: Sequence[int] = (),
) -> go.Figure:
    """Arrays as grey pictures, black for low. Each has its own range unless `shared`. A click reports [id]."""
    rows, columns = arrays[0].shape
    aspect = float(np.clip(rows / columns, 0.25, 2))
    side = min((width - 8) / per_row / 1.06, 260)
    pitch = aspect + 24 / side
    whole = min(float(array.min()) for array in arrays), max(float(array.max()) for array in arrays)
    images, x, y = [], 1.06 * (np.arange(len(arrays)) % per_row), -pitch * (np.arange(len(arrays)) // per_row)
    for array, left, top in zip(arrays, x, y, strict=True):
        source = _grey_uri(array, *(whole if shared else (float(array.min()), float(array.max()))))
        images.append(
            {
                "source": source,
                "x": left,
                "y": top,
                "sizex": 1,
                "sizey": aspect,
                "xref": "x",
                "yref": "y",
                "sizing": "stretch",
            }
        )
    names = {
        "type": "scatter",
        "mode": "text",
        "x": x + 0.5,
        "y": y + 10 / side,
        "hoverinfo": "skip",
        "textfont": {"size": 11},
    }
    traces = [names | {"text": shortened(titles, max(6, int(side / 6.5)))}]
    if ids:
        traces.append(
            targets(
                x + 0.5, y - aspect / 2, shortened(titles, 200), [[one] for one in ids], 0.9 * side * min(aspect, 1)
            )
        )
    axis = {"visible": False, "fixedrange": True}
    bottom, top = y[-1] - aspect, 22 / side
    return figure(
        traces,
        round(side * (top - bottom)) + 28,
        images=images,
        margin={"l": 4, "r": 4, "t": 24, "b": 4},
        xaxis=axis | {"range": [0, 1.06 * per_row - 0.06]},
        yaxis=axis | {"range": [bottom, top], "scaleanchor": "x"},
    )


def _grey_uri(array: Array, low: float, high: float) -> str:
    grey = 255 * (array.astype(np.float32) - low) / (high - low) if high > low else np.full(array.shape, 128)
    picture = Image.fromarray(grey.clip(0, 255).astype(np.uint8))
    if (zoom := SIDE // max(picture.size)) > 1:  # Browsers would blur a small matrix.
        picture = picture.resize((picture.width * zoom, picture.height * zoom), Image.Resampling.NEAREST)
    picture.thumbnail((2 * SIDE, 2 * SIDE))
    encoded = io.BytesIO()
    picture.save(encoded, "PNG", compress_level=3)
    return f"data:image/png;base64,{base64.b64encode(encoded.getvalue()).decode()}"


def templates(bits: Ints, codes: Sequence[int], classes: Classes, width: int = 560) -> go.Figure:
    """A Hamming net's template for each class, white for 1, folded into a square. A click reports [class code]."""
    side = int(np.ceil(np.sqrt(bits.shape[1])))
    padded = np.pad(2 * bits, ((0, 0), (0, side**2 - bits.shape[1])), constant_values=1)
    squares = [padded[code].reshape(side, side)[::-1] for code in codes]
    per_row = min(len(codes), max(3, int(np.ceil(np.sqrt(1.6 * len(codes))))))
    return panels(squares, [classes.names[code] for code in codes], per_row, width=width, shared=True, ids=codes)


def cumulant_contours(matrices: Sequence[Floats], titles: Sequence[str], width: int = 1100) -> go.Figure:
    """Akhmetshin's figure 4: level lines of the cumulants, on one scale around zero."""
    lags, reach = len(matrices[0]) // 2, max(float(np.abs(matrix).max()) for matrix in matrices) or 1
    traces, layout = [], dict[str, Any]()
    for i, (matrix, title) in enumerate(zip(matrices, titles, strict=True)):
        suffix = str(i + 1) if i else ""
        # The peak at zero lag would take all the levels, so values are compressed by a cube root.
        values = {"z": np.cbrt(matrix / reach).astype(np.float32), "x0": -lags, "y0": -lags, "zmin": -1, "zmax": 1}
        look = {
            "colorscale": "RdBu",
            "reversescale": True,
            "showscale": False,
            "line": {"width": 0.3},
            "hoverinfo": "skip",
        }
        levels = {"contours": {"start": -0.8, "end": 0.8, "size": 0.2}}
        traces.append({"type": "contour", "xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} | values | look | levels)
        domain = [i / len(matrices) + 0.012, (i + 1) / len(matrices) - 0.012]
        layout[f"xaxis{suffix}"] = {
            "domain": domain,
            "title": {"text": f"{title}: lag k"},
            "anchor": f"y{suffix}",
            "constrain": "domain",
        }
        layout[f"yaxis{suffix}"] = {
            "anchor": f"x{suffix}",
            "scaleanchor": f"x{suffix}",
            "showticklabels": not i,
            "constrain": "domain",
        }
    layout["yaxis"]["title"] = {"text": "lag l"}
    return figure(traces, round(0.86 * width / len(matrices)) + 80, **layout)
