"""HTML, by the standard library's parser."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from html.parser import HTMLParser

from ..prose import PLACEHOLDER, Paragraph
from .collect import Collector, Twin
from .templates import CODE_SHORTCODE, FRONT_MATTER, MATHS_ENVIRONMENT

CODE = frozenset("code kbd samp var tt math q".split())  # Read as a placeholder.
_HIDDEN = frozenset("script style pre svg textarea template select xmp".split())
_INLINE = CODE | frozenset(
    "a abbr b bdi big cite data del dfn em font i img ins mark s small span strong sub sup time u wbr".split()
)
_TEMPLATE = re.compile(
    rf"""{CODE_SHORTCODE}|{MATHS_ENVIRONMENT}|\{{%[^{{}}]*+%\}}|\{{\#[^{{}}]*+\#\}}|<%.{{0,2000}}?%>|<\?.{{0,2000}}?\?>
    | (?P<object>\{{\{{.{{0,500}}?\}}\}}|\$\$[^$<>]++\$\$|\\\([^<>]{{1,500}}?\\\)|\\\[[^<>]{{1,2000}}?\\\])""",
    re.VERBOSE | re.DOTALL,
)
_NO_REFERENCE = re.compile(r"&(?=#(?![0-9]+[^0-9a-fA-F]|[xX][0-9a-fA-F]+\W))")  # The parser would stop there.
_CODE_CLASS = re.compile(r"""class=["'][^"']*\b(?:mermaid|math)\b""")
# In Markdown, what stands between tags may be Markdown still.
_MARKDOWN = re.compile(
    r"(?P<code>`[^`]++`)|\]\([^()]*+\)|[*\[\]]++|"
    r"(?P<block>\n\s*+(?:[-*+]|#++|\d+\.) |\n *+\r?\n)"
)


class Reader(HTMLParser):
    """Adds the prose of a part of the twin to a collector. What is open stays so from one part to the next."""

    def __init__(self, prose: Collector, in_markdown: bool = False) -> None:
        super().__init__(convert_charrefs=False)
        self._prose, self._in_markdown = prose, in_markdown
        self._open = Counter[str]()
        self._lines = [0]
        self._end = 0
        self._code_class: tuple[str, int] | None = None  # The element that has it, and how many such were open.

    def read(self, twin: str, start: int, end: int) -> None:
        self.reset()
        self._lines, self._end = [start, *(start + at.end() for at in re.finditer("\n", twin[start:end]))], end
        # It is never closed: on tags that do not end, that takes quadratic time.
        self.feed(_NO_REFERENCE.sub(",", twin[start:end]).replace("<![", "<!?") + "<p>")

    @property
    def hidden(self) -> bool:
        return bool(self._code_class) or any(self._open[tag] for tag in _HIDDEN | CODE)

    @property
    def _at(self) -> int:
        line, column = self.getpos()
        return self._lines[line - 1] + column

    def left_open(self, text: str) -> bool:
        """Whether Markdown that comes between two parts lies in a `pre`. It may be what closes that."""
        inside = self._open["pre"] > 0
        if inside and "</pre" in text.lower():
            self._open["pre"] = self._open["code"] = 0
        return inside

    def _boundary(self, tag: str) -> None:
        if tag == "br" and not self.hidden:
            self._prose.stand_in(self._at, self._at + 1, " ")
        elif tag not in _INLINE:
            self._prose.end(quoted=self._open["blockquote"] > 0)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._boundary(tag)
        if tag in CODE and not self.hidden:
            self._prose.stand_in(self._at, self._at + len(self.get_starttag_text() or "<"))
        if not self._code_class and tag in ("div", "span") and _CODE_CLASS.search(self.get_starttag_text() or ""):
            self._code_class = tag, self._open[tag]
        self._open[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        self._boundary(tag if tag != "br" else "b")
        self._open[tag] = max(0, self._open[tag] - 1)
        self._code_class = None if self._code_class == (tag, self._open[tag]) else self._code_class
        last = self._prose.pieces[-1] if self._prose.pieces else None
        if tag in CODE and last and last.role == "fixed" and not self.hidden:
            self._prose.pieces[-1] = last._replace(end=min(self._end, self._at + len(f"</{tag}>")))

    def handle_data(self, data: str) -> None:
        start = at = self._at
        if self.hidden:
            return
        for markup in _MARKDOWN.finditer(data) if self._in_markdown else ():
            self._prose.text(at, start + markup.start())
            at = start + markup.end()
            if markup["code"]:
                self._prose.stand_in(start + markup.start(), at)
            elif markup["block"]:
                self._boundary("p")
        self._prose.text(at, min(self._end, start + len(data)))

    def handle_entityref(self, name: str) -> None:
        end = self._at + 1 + len(name)
        end += self._prose.source.startswith(";", end)
        if not self.hidden:
            self._prose.stand_in(self._at, end, html.unescape(self._prose.source[self._at : end]))

    def handle_charref(self, name: str) -> None:
        if len(name) < 10:
            self.handle_entityref(f"#{name}")


def paragraphs(source: str) -> Iterator[Paragraph]:
    twin = Twin(source)
    if front_matter := FRONT_MATTER.match(twin.text):
        twin.paint(*front_matter.span())
    for tag in _TEMPLATE.finditer(source):
        twin.cut(*tag.span(), PLACEHOLDER if tag["object"] else "")
    prose = Collector(source, twin.cuts, lambda text: html.escape(text, quote=False))
    Reader(prose).read(twin.text, 0, len(source))
    return iter(prose.found)
