"""Documentation as plain words. The graph keeps it as it was written."""

import re

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.model.names import collapse

_INLINE = "a|b|i|u|em|strong|span|font|code|sub|sup"
# Modelling tools save their rich text as HTML, and most do not declare it.
_IS_HTML = lazy_pattern(rf"</(?:p|div|li|td|h[1-6]|{_INLINE})>|<br ?/?>", re.I)
_INLINE_TAG = lazy_pattern(rf"</?(?:{_INLINE})(?:\s[^<>]*)?>", re.I)
_TAG = lazy_pattern(r"</?[a-z][^<>]*>", re.I)


def prose(documentation: str) -> str:
    """The text of what is written in HTML. Any other stays as it is. Neither is safe as markup."""
    if not _IS_HTML.search(documentation):
        return documentation
    import html

    return collapse(html.unescape(_TAG.sub(" ", _INLINE_TAG.sub("", documentation))))
