"""An animation as one HTML file that loads nothing else."""

import base64
import hashlib
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import jinja2

from learnscope import resources
from learnscope.engine import __version__
from learnscope.engine.core.i18n import _, language
from learnscope.engine.export.report import shown_settings
from learnscope.engine.studies.registry import STUDIES
from learnscope.engine.teaching.animation.frames import Animation, Frame
from learnscope.engine.teaching.animation.playback import Playback
from learnscope.engine.teaching.prose import Block, DisplayMath

_FOLDER = resources.FOLDER / "animation"


class Picture(NamedTuple):
    """An image file, and the words that stand for it."""

    media_type: str
    content: bytes
    description: str

    def url(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.content).decode()}"


class _Pool(dict[Hashable, int]):
    """Numbers what frames show, so that whatever they share is stored once."""

    def __missing__(self, item: Hashable) -> int:
        return self.setdefault(item, len(self))


def web_page(
    animation: Animation,
    pictures: Mapping[Frame, Sequence[Picture]],
    playback: Playback,
    **look: Any,
) -> bytes:
    """The page. `look` gives its template the `theme`, and the `size` of a picture."""
    sweep, parts = animation.sweep, _Pool()
    frames = [
        {
            "caption": frame.caption,
            "pictures": [[parts[each.url()], each.description] for each in pictures[frame]],
            "values": [[value.label, value.text] for value in frame.values],
            "warnings": [parts[note.text] for note in frame.notes if note.is_warning],
            "notes": [parts[note.text] for note in frame.notes if not note.is_warning],
            "explanation": [parts[_block(block, parts)] for block in frame.explanation],
        }
        for frame in animation.frames
    ]
    project, script = sweep.project, (_FOLDER / "player.js").read_text(encoding="utf-8")
    credit = getattr(project.data, "credit", "") if project.study.uses_data else ""
    text = (_FOLDER / "page.html").read_text(encoding="utf-8")
    markup = jinja2.Template(text, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        title=f"{_(STUDIES[project.study_id].title)}: {sweep.label}",
        label=sweep.label,
        data={
            "frames": frames,
            "parts": list(parts),
            "milliseconds": playback.milliseconds(len(frames)),
            "play": _("Play"),
            "pause": _("Pause"),
        },
        omissions=animation.omissions,
        settings=[pair for key, pair in shown_settings(project.bare()) if key != sweep.key],
        credit=credit and _("Data: {credit}").format(credit=_(credit)),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        language=language(),
        version=__version__,
        settings_title=_("Settings"),
        needs_script=_("This page needs JavaScript. Open it in a web browser."),
        **look,
    )
    return markup.encode(errors="replace")


def _block(block: Block, parts: _Pool) -> Hashable:
    """As the script takes it: a role, and then a formula's text and tags or a paragraph's spans."""
    if isinstance(block, DisplayMath):
        # Only its numbers change from frame to frame, so most of its glyphs are stored once.
        return "formula", block.text, *(parts[tag] for tag in block.svg.split("<"))
    return block.role, *block.spans
