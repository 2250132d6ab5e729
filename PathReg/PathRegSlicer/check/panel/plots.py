"""The report's plots, in the panel."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import qt
import slicer
from slicer.i18n import tr as _

from PathRegLib.evaluation.landmark_errors import LandmarkErrors
from PathRegLib.report.landmark_plots import landmark_plots
from PathRegSlicer.panel import widgets

_PAUSE_MS = 150
_WIDTHS = (300, 640)
_SHARPNESS = 2  # pixels a point, for dense screens


class Plots:
    """Drawn when the points come to rest, and only while the section is open, so that dragging stays quick."""

    def __init__(self, layout: qt.QLayout) -> None:
        self._errors: LandmarkErrors | None = None
        self.box, form = widgets.section(layout, _("Plots"), collapsed=True)
        self.pictures = [qt.QLabel(), qt.QLabel()]
        for picture in self.pictures:
            picture.styleSheet = "QLabel { background: white }"
            picture.setSizePolicy(qt.QSizePolicy.Ignored, qt.QSizePolicy.Fixed)  # it must not hold the panel wide
            form.addRow(picture)
        self.timer = widgets.single_shot(self._draw)
        self.box.connect("contentsCollapsed(bool)", widgets.guarded(lambda: self.timer.start(0)))

    def show(self, errors: LandmarkErrors | None) -> None:
        self._errors, self.box.visible = errors, errors is not None
        if errors is None:
            self.timer.stop()
            for picture in self.pictures:
                picture.clear()
        else:
            self.timer.start(_PAUSE_MS)

    def _draw(self) -> None:
        if self._errors is None or self.box.collapsed:
            return
        for picture, svg in zip(self.pictures, landmark_plots(self._errors), strict=True):
            picture.setPixmap(_pixmap(svg, min(max(picture.width, _WIDTHS[0]), _WIDTHS[1])))


def _pixmap(svg: str, width: int) -> qt.QPixmap:
    columns, rows = map(int, re.findall(r'viewBox="0 0 (\d+) (\d+)"', svg)[0])
    size = f'width="{_SHARPNESS * width}" height="{_SHARPNESS * width * rows // columns}"'
    svg = re.sub(r'<g [^>]*paint-order="stroke">', "<g>", svg)  # Qt would paint a label's halo over its letters
    with TemporaryDirectory(dir=slicer.app.temporaryPath) as folder:
        Path(folder, "plot.svg").write_text(svg.replace("<svg ", f"<svg {size} ", 1), encoding="utf-8")
        pixmap = qt.QPixmap.fromImage(qt.QImage(str(Path(folder, "plot.svg"))))
    pixmap.setDevicePixelRatio(_SHARPNESS)
    return pixmap
