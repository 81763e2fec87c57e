"""Reads lip-sync files. What a file is, is told from its contents and not from its name."""

import re
from pathlib import Path

from ...errors import LissomError
from .. import files
from . import live_link, papagayo, rhubarb, textgrid
from .script import MOST_CUES, Capture, Script, Voice

__all__ = ["MOST_CUES", "SWITCH_RATE", "Capture", "Script", "Voice", "read"]

SWITCH_RATE = 24.0  # a Moho file counts frames and has no rate; this is its writers' default
_MOST_BYTES = 64 << 20
_SIGNS = (
    (r"\{", rhubarb.from_json),
    (r"<", rhubarb.from_xml),
    (r"\W*lipsync\W+version", papagayo.from_project),
    (r"\W*(file\s+type\W*)?oo(text|binary)file", textgrid.parse),
    (rf"(?s:.*?)({live_link.HEADER})", live_link.parse),
)


def read(path: Path, switch_rate: float = SWITCH_RATE) -> Script:
    text = files.read_text(path, _MOST_BYTES)
    start = re.sub(r"\n\s*\n", "\n", text.lstrip()[:4000])
    try:
        if re.match(r"\W*mohoswitch", start, re.IGNORECASE):
            return papagayo.from_switch(text, switch_rate)
        signed = (parse for sign, parse in _SIGNS if re.match(sign, start, re.IGNORECASE))
        return next(signed, rhubarb.from_table)(text)
    except LissomError as error:
        raise LissomError(f"'{path}' cannot be used: {error}.") from error
