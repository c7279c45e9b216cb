import re

import pyromark
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperbole_engine import InputError
from hyperbole_engine.text.formats import FORMATS, format_of, paragraphs
from hyperbole_engine.text.sentences import split_sentences
from hyperbole_engine.text.words import WORD


def sentences(source, name):
    return [p.text[a:b] for p in paragraphs(source, name) if not p.quoted for a, b in split_sentences(p.text)]


def rewritten(source, name, phrase, replacement):
    paragraph = next(p for p in paragraphs(source, name) if phrase in p.text)
    start = paragraph.text.index(phrase)
    edit = paragraph.edit(start, start + len(phrase), replacement)
    return edit and source[: edit.start] + edit.text + source[edit.end :]


LATEX = r"""\documentclass{article}
\title{Not read}
\begin{document}
\section{A heading}
We \emph{ran} $x + y$ tests~\cite{a} % not read
on \texttt{some code}, in 50\% of cases.\label{here} See Fig. 3 too.
\begin{verbatim}
Not read.

Nor this.
\end{verbatim}
\begin{itemize}
\item First point
\item[b)] Second \verb|not read| point
\end{itemize}
\[ not read \]

\begin{quote}Their words.\end{quote}
\end{document}
Not read."""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("markdown", "---\ntitle: Not read\n---\n# A heading\nIts text.", ["A heading", "Its text."]),
        ("markdown", "+++\ntitle = 'x'\n+++\n\nText.", ["Text."]),
        ("markdown", "# First\n\n```python\nnot read\n```\n\n    nor this\n\nLast.", ["First", "Last."]),
        ("markdown", "| One cell | Two |\n|---|---|\n| Three | Four |", ["One cell", "Two", "Three", "Four"]),
        ("markdown", "- [ ] An item\n  that wraps\n  - Nested\n1. Next", ["An item that wraps", "Nested", "Next"]),
        ("markdown", "A [link](http://x.y 'no'), `code` and $x^2$ ![alt](u).", ["A link, it and it ."]),
        ("markdown", "<div>\nRead.\n</div>\n\nA <b>bold</b> <code>not read</code> one.", ["Read.", "A bold it one."]),
        ("markdown", "> Their words.\n\n> [!NOTE]\n> Our\n> words.\n\n$$\nx\n$$", ["Our words."]),
        ("markdown", "Fish &amp; chips\\*, naïve 😀 **café**.", ["Fish & chips*, naïve 😀 café."]),
        (
            "text",
            "A heading\nThen a sentence that\nwraps. Pens, etc. Next one.",
            ["A heading", "Then a sentence that wraps.", "Pens, etc.", "Next one."],
        ),
        (
            "text",
            'Dr. Lee left. "Go!" she said. (It was late.) ok. fine',
            ["Dr. Lee left.", '"Go!" she said.', "(It was late.)", "ok.", "fine"],
        ),
        ("markdown", 'See {{< ref "not read" >}} and {% if no %}.', ["See it and it."]),
        ("markdown", "Intro.\n\n---\nReal prose.\n\n---", ["Intro.", "Real prose."]),
        (
            "text",
            "Head\n~~~~\nIt was so slow that\nI left.\n| A cell | Two |",
            ["Head", "It was so slow that I left.", "A cell", "Two"],
        ),
        (
            "text",
            "Pack food (incl. bread, approx. 3 ft. of rope) for it.",
            ["Pack food (incl. bread, approx. 3 ft. of rope) for it."],
        ),
        ("text", "It is slow。It is big。", ["It is slow。", "It is big。"]),
        ("text", "````\n```\ncode\n````\nProse.", ["Prose."]),
        ("mail", "Content-Transfer-Encoding: quoted-printable\n\nVery slo=\nwly.", []),
        ("chat", "Docs:https://x.io/very-slow, en.x.org/Big, cc:@bob", ["Docs:it, it, cc:it"]),
        ("latex", "{\\small It\\footnote{A.} \\lstinline[x]|a b| ran\\autocite{x}.}", ["It", "A.", "it ran."]),
        ("text", "One scene.\n\n~~~\n\nAnother.", ["One scene.", "Another."]),
        ("text", "- ```sh\n  code\n  ```\n\nProse.", ["Prose."]),
        ("mail", "From what I can tell, no.", ["From what I can tell, no."]),
        ("mail", "Follow-up: it works.", ["Follow-up: it works."]),
        ("mail", "From a@b.c Mon May 4\nTo: d\n\nMine.", ["Mine."]),
        (
            "commit",
            "pre-commit: speed it up\n\nRun `make\nclean` and `x`.",
            ["pre-commit: speed it up", "Run it and it."],
        ),
        ("latex", "\\foo{a%{\n} and \\url{a%20b} here.", ["it and it here."]),
        ("text", "Title\n=====\n- one\n- two\n> quoted", ["Title", "one", "two"]),
        (
            "commit",
            "Fix it\n\nIt was\nslow.\n\n    code\n# Comment\nSigned-off-by: A\n# --- >8 ---\nDiff.",
            ["Fix it", "It was slow."],
        ),
        ("mail", "From: a\nSubject: No\n\nOn Monday, A wrote:\n> Theirs.\nMine.\n-- \nSignature.", ["Mine."]),
        (
            "chat",
            "@ana see https://x.y/a_b. :very_slow: in #long-time `a b` <@U1> ok",
            ["it see it.", "it in it it it ok"],
        ),
        ("chat", "Look ```not\nread``` here", ["Look it here"]),
        ("chat", "i am tired\nwe left at the\r\nend, `a\nb` ok", ["i am tired", "we left at the", "end, it ok"]),
        (
            "latex",
            LATEX,
            [
                "A heading",
                "We ran it tests  on it, in 50% of cases.",
                "See Fig. 3 too.",
                "First point",
                "Second it point",
                "it",
            ],
        ),
    ],
)
def test_only_prose_is_read(name, source, expected, bom, line_end):
    found = sentences(bom + source.replace("\n", line_end), name)
    assert [" ".join(s.split()) for s in found] == [" ".join(s.split()) for s in expected]


@pytest.mark.parametrize(
    ("name", "source", "replacement", "expected"),
    [
        ("markdown", "It takes **a long time**.", "forever", "It takes **forever**."),
        ("markdown", "It takes a **long** time.", "forever", None),
        ("markdown", "[a long time]\n\n[a long time]: http://x.y", "forever", None),
        ("markdown", "- It takes a long\r\n  time to run.", "all of history", "- It takes all of\r\n  history to run."),
        ("markdown", "> It takes a long\n> time.", "forever", "> It takes\n> forever."),
        ("markdown", "a long\ntime passed", "ages", "ages\npassed"),
        ("markdown", "|It takes a long time|\n|-|", "1|0 *years*", None),
        ("markdown", "a long time passed", "1. eon", "1\\. eon passed"),
        ("latex", "\\item a long time", "100% of R&D", "\\item 100\\% of R\\&D"),
        ("latex", "It takes a long % why\ntime.", "forever", None),
        ("chat", "It takes _a long time_ today.", "forever", "It takes _forever_ today."),
        ("chat", "It takes *a long* time.", "forever", None),
        ("mail", "It takes *a long*\ntime.", "forever", None),
        ("markdown", "So \\(t is a long time\\) here.", "forever", None),
        ("markdown", "So \\(t\\) is a long time.", "forever", "So \\(t\\) is forever."),
        ("text", "It takes a long\ntime.", "two ice ages", "It takes two ice\nages."),
    ],
)
def test_a_rewrite_keeps_markup_and_lines(name, source, replacement, expected):
    assert rewritten(source, name, "a long time", replacement) == expected


def test_an_escaped_character_keeps_its_backslash():
    assert rewritten(r"It cost \$5 a day.", "markdown", "$5", "a fortune") is None


def test_formats_are_known_by_language_or_name():
    names = ["a.MD", "x/COMMIT_EDITMSG", "a.tex", "a.eml", "a.txt", "a.py"]
    assert [format_of(name) for name in names] == ["markdown", "commit", "latex", "mail", "text", None]
    assert format_of("Untitled-1", "gitcommit") == "commit"


PARTS = [
    "word ",
    "long time",
    "é",
    "e\u0301",
    "😀",
    "’",
    "“",
    ". ",
    " ",
    "\n",
    "\r\n",
    "\r",
    "\n\n",
    "\u2028",
    "\ufeff",
    "\0",
]
PARTS += [
    *"*_`$[]()<>{}|#-\\%&~\t",
    "```",
    "> ",
    "- ",
    "&amp;",
    "<b>",
    "\\item ",
    "\\emph{",
    "\\begin{quote}",
    "\\verb",
    "http://a.b ",
    *(
        ".. note:: ",
        "::",
        ":::",
        "!!! a",
        "    ",
        "==",
        "%%",
        "{/*",
        "[[",
        "]]",
        "#+begin_src",
        "#f(",
        "<p>",
        "<!--",
        "----",
    ),
]
DOCUMENTS = st.lists(st.sampled_from(PARTS), max_size=30).map("".join)


@given(DOCUMENTS, st.sampled_from(sorted(FORMATS.keys() - {"notebook"})))
def test_every_editable_word_maps_back_to_itself(source, name):
    reached = 0
    for paragraph in paragraphs(source, name):
        assert reached <= paragraph.start <= paragraph.end <= len(source)
        reached = paragraph.end
        for word in WORD.finditer(paragraph.text):
            if paragraph.editable(*word.span()):
                start, end = paragraph.to_source(*word.span())
                assert source[start:end] == word[0]
                assert paragraph.from_source(start) == word.start()


@given(DOCUMENTS)
def test_sentences_cover_every_word_once(text):
    ranges = split_sentences(text)
    assert [at for pair in ranges for at in pair] == sorted(at for pair in ranges for at in pair)
    assert [w for a, b in ranges for w in WORD.findall(text[a:b])] == WORD.findall(text)


BLOCKS = [
    "It took a long time.",
    "a long\ntime passed",
    "**a long time**",
    "- a long\n  time",
    "> so a long\n> time",
    "# a long time",
]
BLOCKS += ["[a long time](u)", "|a long time|b|\n|-|-|", "1. x\n   a long\n   time ago"]


@given(
    st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=3),
    st.from_regex(r"[a-z1][a-z1*_|<`#\[.$-]{0,4}( [a-z1#>-]\.?){0,2}[a-z]", fullmatch=True),
)
def test_no_replacement_changes_the_structure_of_markdown(blocks, replacement):
    def structure(text):
        return re.findall(r"<[^>]+>|\n", pyromark.html(text, options=pyromark.Options.ENABLE_TABLES))

    source = "\n\n".join(blocks)
    assert structure(rewritten(source, "markdown", "a long time", replacement) or source) == structure(source)


@pytest.mark.parametrize("name", sorted(FORMATS.keys() - {"notebook"}))
@pytest.mark.parametrize("unit", ["> ", "{", "[", "*a ", "\\emph{", "$", "`", "a", "a.", "“", "\\foo["])
def test_deep_nesting_and_endless_lines_are_read(name, unit):
    source = "Before it.\n\n" + unit * 5000
    try:
        assert sentences(source, name)[0].startswith("Before it.")
    except InputError as error:
        assert name in ("rst", "org", "typst") and re.search("too deeply|never closed", str(error))
