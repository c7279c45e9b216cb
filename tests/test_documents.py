"""Documents as people keep them: what is found in them, and that no rewrite damages them."""

import json
import re
from pathlib import Path

import docutils.core
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperbole_engine import InputError
from hyperbole_engine.document import Dialect, Edit, format_of
from hyperbole_engine.flags import Policy, flags
from hyperbole_engine.text.formats import paragraphs

CASES = Path(__file__).with_name("documents")
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))


def prose(source, name, dialect=None):
    return [" ".join(p.text.split()) for p in paragraphs(source, name, dialect) if not p.quoted]


def read(engine, source, name):
    document = engine.open(source, name)
    list(document.scan())
    return document


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", EXPECTED)
def test_reported_faults(engine, name, line_end):
    case, source = EXPECTED[name], (CASES / name).read_text(encoding="utf-8").replace("\n", line_end)
    found = flags(read(engine, source, format_of(name)), Policy(case["flag"]))

    def is_flagged(phrase):
        start = source.index(phrase)
        return any(flag.start < start + len(phrase) and start < flag.end for flag in found)

    assert [phrase for phrase in case["find"] + case["leave"] if is_flagged(phrase)] == case["find"]
    if line_end == "\n" and (case.get("keep") or not case["find"]):
        for level in ("plain", "strong"):
            for offer in engine.suggest(source, level, format=format_of(name)).suggestions:
                assert all(kept in offer.text for kept in case["leave"] + case.get("keep", []))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("markdown", "::: {.callout-note}\nIn a\ncallout.\n:::\nAfter.", ["In a callout.", "After."]),
        ("markdown", "A ==b== %%no%% c [[d|e]] f. ^id", ["A b c it f."]),
        ("markdown", "{% highlight c %}\nno\n\nno\n{% endhighlight %}\n\nYes.", ["Yes."]),
        ("markdown", "<Tabs>\n  <Tab>\n\n    Indented.\n\n  </Tab>\n</Tabs>\n\n    code", ["Indented."]),
        ("markdown", "<div>\n```js\nno\n\nno\n```\n</div>\n\nYes.", ["Yes."]),
        (
            "markdown",
            "```{note} First.\n:class: no\nNext {ref}`x`.\n```\n```{code-cell}\nno\n```",
            ["First.", "Next it."],
        ),
        ("markdown", "```\n!!! no\n%% no\n```\nYes %% a.", ["Yes %% a."]),
        (
            "rst",
            ".. note:: One\n   two.\n\n   * *Three* ``x``.\n\n::\n\n  no\n\n:a: Four.",
            ["One two.", "Three it.", "Four."],
        ),
        ("rst", "=== ===\nA b Cc\n=== ===\n\nSee `this <http://a>`_.\n\n   Theirs.", ["A b Cc", "See this."]),
        (
            "asciidoc",
            ":a: no\nNOTE: *One*\ntwo `x`.\n\n no\n\nTerm:: https://a[Three].",
            ["One two it.", "Term", "Three."],
        ),
        ("asciidoc", "|===\n|A |B\n|===\n\n[quote]\nTheirs.\n\n[source]\nno", ["A", "B"]),
        ("org", "#+title: no\n* TODO One :a:\n- Two\n  /three/ =x= [[u][four]].\n: no", ["One", "Two three it four."]),
        (
            "typst",
            "One #emph[two] $x$\n`a`.\n#figure(caption: [Three.])\n#quote[Theirs.]",
            ["One two it it.", "Three."],
        ),
        ("html", "<h1>One &amp; <i>two</i></h1><pre>no</pre>A <code>b</code>.<blockquote>No", ["One & two", "A it."]),
        ("latex", "A \\added[id=x]{b}.\\iffalse no \\ifx no\\fi no \\else\\ c\\fi\\newcommand\\x[1]{no}", ["A b. c"]),
        (
            "mail",
            "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nYes.\n--b\nContent-Type: text/html\n\nNo\n--b--",
            ["Yes."],
        ),
        ("markdown", "$$a$$ is it.\n\nYes.\n\n$$\nno\n$$\n\n\\begin{align}\nno\n\\end{align}", ["it is it.", "Yes."]),
        ("markdown", '<A1>\n<Step>\n\n    Do <B x="no" /> [this](b "no").\n\n</Step>', ["Do this."]),
        ("markdown", "export function A() {\n  a;\n\n  return no;\n}\n\nYes <A.B c='no' />.", ["Yes ."]),
        ("markdown", "<div>\n<pre>\nno\n\nno\n</pre>\n</div>\n\n{{< code a >}}\n\nYes.", ["Yes."]),
        ("markdown", "```{figure} a.png\n---\nalt: no\n---\nYes.\n```", ["Yes."]),
        (
            "html",
            "---\na: no\n---\n<p>A <%= no %>\\(no\\).<div class='mermaid'>no</div><p>B &#; c<p>D",
            ["A it.", "B &#; c", "D"],
        ),
        (
            "latex",
            "\\includegraphics [a={[b]}]{no} \\includegraphics [a]{no} \\url{5%o} a \\path|no|",
            ["it it it a it"],
        ),
        ("latex", "\\def\\be{\\begin{align}}\\newcommand{\\ee}{\\end{align}}\n{\\large A} \\be no \\ee b", ["A it b"]),
        (
            "rst",
            ".. figure:: a\n   :figclass: no\n\n   Yes.\n\n.. code-tab:: c\n\n   no\n\n.. tip::\n\n\tToo.",
            ["Yes.", "Too."],
        ),
        ("asciidoc", "Title\n-----\n\nYes.\n\n[mermaid]\nno\n\n|===\n|A\nl|no\n|===", ["Title", "Yes.", "A"]),
        ("org", "* COMMENT no\nno\n** no\n* Yes\n#+RESULTS:\n:results:\nno\n:end:\n\nA $$\nno\n$$", ["Yes", "A it"]),
        ("org", "Read it (see info:org#Capture).", ["Read it (see it)."]),
        ("mail", "Yes.\n\nFrom: A\nTo: B\n\nTheirs.", ["Yes."]),
        (
            "commit",
            "feat(no): Yes\n\nFollow-up: this is also some prose.",
            ["Yes", "Follow-up: this is also some prose."],
        ),
        ("commit", "fixup! Make it amazing\n\nYes.", ["Yes."]),
    ],
)
def test_only_prose_is_read(name, source, expected, line_end):
    assert prose(source.replace("\n", line_end), name) == expected


def test_a_project_names_its_own_macros_and_comment_mark():
    dialect = Dialect(prose=("mine",), not_prose=("emph", "box"), comment=";")
    assert prose(r"\mine{a} \emph{b} \begin{box}c\end{box}", "latex", dialect) == ["a it"]
    assert prose("Fix\n\n#1 is done.\n; no", "commit", dialect) == ["Fix", "it is done."]


@pytest.mark.parametrize(
    ("name", "comment"),
    [("rst", ".. {}"), ("asciidoc", "// {}"), ("org", "# {}"), ("typst", "/* {} */"), ("html", "<!-- {} --><p>")],
)
def test_each_format_has_off_and_on_comments(engine, name, comment):
    loud = "This suitcase weighs a ton."
    source = "\n\n".join([comment.format("hyperbole: off"), loud, comment.format("hyperbole: on"), loud])
    assert [flag.start > source.rindex("This") for flag in flags(read(engine, source, name), Policy("hyperbole"))] == [
        True
    ]


def test_a_novelist_can_have_dialogue_flagged(engine):
    document = read(engine, "“This suitcase weighs a ton,” she said.\n\n> The meeting lasted forever.", "markdown")
    assert [len(flags(document, Policy("hyperbole", quotations=on))) for on in (False, True)] == [0, 2]


def test_a_notebook_is_edited_inside_its_json(engine):
    cell = {"cell_type": "markdown", "source": ['Café "é" 😀\n', "\n", "The build takes a long\n", "time to run."]}
    source = json.dumps({"cells": [cell]}, indent=1)
    offer = engine.suggest(
        source, span=(source.index("a long"), source.index(" to run")), format="notebook"
    ).suggestions[0]
    lines = json.loads(offer.text)["cells"][0]["source"]
    assert (len(lines), lines[0], "a long\ntime" in "".join(lines)) == (4, cell["source"][0], False)
    with pytest.raises(InputError, match="not a Jupyter notebook"):
        engine.score("{", format="notebook")


def test_a_heading_that_is_linked_to_keeps_its_words(engine):
    with pytest.raises(InputError, match="never rewritten"):
        engine.suggest("# A long time\n\nSee [it](#a-long-time).", span="long time", format="markdown")


BLOCKS = [
    "It took ages.",
    "* ages\n  passed",
    ".. note:: It took\n   ages.",
    "*ages* ago",
    "term\n   ages",
    "ages\n====",
    "ages_",
]


@given(st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=3), st.from_regex(r"[a-z1*`.|:_ -]{1,6}", fullmatch=True))
def test_docutils_sees_the_same_structure_after_a_harmless_edit(engine, blocks, typed):
    def structure(text):
        tree = docutils.core.publish_doctree(text, settings_overrides={"report_level": 5})
        return [node.tagname for node in tree.findall() if node.tagname not in ("#text", "system_message")]

    source = "\n\n".join(blocks) + "\n"
    document = engine.open(source, "rst")
    for paragraph in paragraphs(source, "rst"):
        for word in re.finditer("ages", paragraph.text):
            if (edit := paragraph.edit(*word.span(), typed)) and document.harmless([edit]):
                assert structure(document.edited([edit]).source) == structure(source)


def test_an_edit_that_makes_markup_is_not_harmless(engine):
    document = engine.open("Ages passed.\n\nIt took ages.", "text")
    assert document.harmless([Edit(0, 4, "1."), Edit(22, 26, "years")]) == [Edit(22, 26, "years")]
