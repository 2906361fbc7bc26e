"""A study's figure, which loads Qt only when it is drawn."""

from typing import Literal

import pandas as pd

from learnscope._arguments import FilePath, file_path
from learnscope._host import host_state_kept
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.export.numbers import plot_table
from learnscope.engine.export.page import FIGURE_FORMATS, Page
from learnscope.engine.export.tables import data_frame
from learnscope.engine.results.result import Plot

_NOTEBOOK_PAGE = Page(dpi=110)


class StudyFigure:
    """One plot of a result. It shows itself in a notebook, and needs no display."""

    def __init__(self, plot: Plot) -> None:
        self._plot = plot

    @property
    def title(self) -> str:
        """The heading above the plot."""
        return self._plot.title

    @property
    def data(self) -> pd.DataFrame:
        """The numbers that it draws, with a row for each point."""
        with host_state_kept():
            return data_frame(plot_table(self._plot))

    def save(
        self,
        path: FilePath,
        *,
        width: float = Page.width,
        height: float = Page.height,
        dpi: int = Page.dpi,
        background: Literal["white", "dark"] = "white",
    ) -> None:
        """Write a .png, .svg or .pdf file. The size is in millimetres, and `dpi` is for PNG."""
        file = file_path(path)
        if (suffix := file.suffix[1:].lower()) not in FIGURE_FORMATS:
            message = _("There is no format “{name}”. There are: {names}.")
            raise InputError(message.format(name=suffix, names=", ".join(FIGURE_FORMATS)))
        page = Page(width=width, height=height, dpi=dpi, background=background)
        content = self._drawn(suffix, page)

        from learnscope.gui.export.files import save

        save(file, content)

    def _drawn(self, suffix: str, page: Page) -> bytes:
        with host_state_kept():
            from learnscope.gui.cli.embedded import embedded_figure

            return embedded_figure(self._plot, suffix, page)

    def _repr_png_(self) -> bytes:
        return self._drawn("png", _NOTEBOOK_PAGE)

    def __repr__(self) -> str:
        return f"<StudyFigure {self.title!r}>"
