"""Opening a file of data."""

from pathlib import Path

from engine.data.book import read_book
from engine.data.plane import Source
from engine.progress import Progress, Stage


def open_file(path: Path) -> Stage[Source]:
    yield Progress(0, 1)
    return read_book(path)
