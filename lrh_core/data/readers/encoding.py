"""From bytes to text, with advice for files that are not text at all."""

import codecs
import re

from lrh_core.data.cells import quoted
from lrh_core.errors import LabError

SAVE_AS = "Open it in your spreadsheet program and save it as .xlsx or as CSV UTF-8."
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows)",
    "mac-roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp949": "Korean",
}
"""Those that the Data page offers. Any that Python knows can be named."""
_DETECTED = (*ENCODINGS, "ascii", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32", "koi8-r", "iso-8859-1")
"""Without ISO 8859-1, whose superset is Windows-1252, English with a few accents would be taken for DOS."""
_ADVICE = {
    "pdf": "This is a PDF, which has no rows and columns to read. "
    "Copy the examples into a spreadsheet, or paste them as lists.",
    "image/": "This is a picture. Choose the spreadsheet itself.",
    "zip|7z|rar|xz|zstd": "This file is compressed. Unpack it first.",
    "sqlite|arrow": "This is a database file. Export the table as CSV or Parquet.",
    "": f"This is not a table or a text file, or it is damaged. {SAVE_AS}",
}
"""By media type."""
_WEB_PAGE = re.compile(r"\s*<(?:!doctype html|\?xml|html[\s>]|table[\s>])", re.IGNORECASE)


def decode(content: bytes, encoding: str | None = None) -> tuple[str, list[str]]:
    """The file's text with `\\n` for every line ending, and a note if its encoding had to be guessed."""
    used = encoding or _detect(content)
    try:
        text = content.decode(used)
    except LookupError:
        raise LabError(f"There is no encoding called {quoted(used)}. Some are: {', '.join(ENCODINGS)}.") from None
    except UnicodeError as error:
        raise LabError(
            f"Line {_line(content, error):,} is not in the encoding {used}. Choose another. {SAVE_AS}"
        ) from None
    notes = []
    if not encoding and not text.isascii() and not used.startswith("utf"):
        name = ENCODINGS.get(codecs.lookup(used).name, used)
        notes.append(f"The file's encoding was taken to be {name}. If letters look wrong, choose another.")
    if _WEB_PAGE.match(text := text.lstrip("\ufeff")):
        raise LabError(f"This is a web page or an XML file, whatever its name says. {SAVE_AS}")
    if text.startswith("{\\rtf"):
        raise LabError("This is a rich text document. Save it as plain text, or paste the examples as lists.")
    text = text.rstrip("\x1a").replace("\0", "")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n"), notes


def _detect(content: bytes) -> str:
    import chardet

    detected = chardet.detect(
        content, max_bytes=len(content) + 1, prefer_superset=True, compat_names=False, include_encodings=_DETECTED
    )
    if detected["encoding"] is None:
        raise LabError(next(advice for kind, advice in _ADVICE.items() if re.search(kind, str(detected["mime_type"]))))
    return detected["encoding"]


def _line(content: bytes, error: UnicodeError) -> int:
    return len(content[: getattr(error, "start", 0) + 1].splitlines())
