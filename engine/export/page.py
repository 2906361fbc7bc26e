"""The formats on offer, and the page that a figure is exported on."""

from learnscope.engine.project.page import Page

__all__ = ["FIGURE_FORMATS", "TABLE_FORMATS", "Page"]

FIGURE_FORMATS = {"png": "PNG", "svg": "SVG", "pdf": "PDF"}
TABLE_FORMATS = {"csv": "CSV", "xlsx": "Excel", "md": "Markdown", "tex": "LaTeX"}
