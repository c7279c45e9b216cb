"""What the LaTeX reader knows of macros, environments and their arguments."""

import re

STYLES = {"emph", "textbf", "textit", "textsc", "textsl", "textsf", "textrm", "textup", "underline", "mbox"}
STYLES |= set("hl ul uline added deleted replaced highlight enquote alert text textnormal textmd makebox fbox".split())
BLOCKS = {"part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph"}
BLOCKS |= {
    "title",
    "caption",
    "frametitle",
    "item",
    "par",
    "subtitle",
    "abstract",
    "footnote",
    "footnotetext",
    "thanks",
    "marginpar",
}
# Macros that print no word: declarations, which take no arguments, and those whose arguments are passed over.
DECLARATIONS = re.compile(
    r"noindent|centering|maketitle|(?:new|clear)page|(?:small|med|big)skip|[hv]fill|bf|it|em|\w+(?:series|shape|family|size)"
    r"|tiny|small|[lL]arge|LARGE|[hH]uge|xspace|fi|else"
)
SILENT = re.compile(r"label|index|footnotemark|[hv]space|\w*cite(?!t$|author$)\w*")
BEGIN = re.compile(r"(?:\A|(?<=[\r\n]))[^%\r\n]*?\\begin ?\{document\}")
QUOTES = {"quote", "quotation", "verse", "displayquote"}
NOT_PROSE = re.compile(
    r"(?:\w*(?:[vV]erbatim|[cC]ode|[lL]isting|minted|picture|matrix|[mM]ath|eqn|snip)\w*|alltt|comment|(?:sub)?equations?|d?align(?:at|ed)?"
    r"|flalign|gather|multline|split|cases|array|IEEEeqnarray|tikzcd|axis|forest|circuitikz|algorithm(?:ic|2e)?|thebibliography"
    r"|filecontents|py(?:thon|block|console)|sage\w*|asy|lua\w*|haskell|java|bash|shell|console|json|sql|S(?:input|output|chunk)"
    r"|CCSXML|empheq|xalignat|Nice\w+|quantikz|prooftree)\*?"
)
ENVIRONMENT = re.compile(r"\\(begin|end)\s{0,9}\{([^{}\\]{1,60})\}")
DEFINES = re.compile(
    r"[gex]?def|(?:re)?new(?:command|environment|theorem)|providecommand|Declare\w+|\w+Document(?:Command|Environment)"
)
DEFINED = re.compile(r"\*?\s*+(?:\\(?:[a-zA-Z@]++|.))?[^{}\\\r\n]{0,40}+")  # A macro's name and parameters.
TEXT_MACRO = re.compile(r"command\*?\{?\\(\w+)\}?\[1\](\{[^\r\n]{0,200})")
CODE_ENVIRONMENT = re.compile(
    r"\\(?:lstnewenvironment|DefineVerbatimEnvironment|newtcblisting|excludecomment)\{(\w+)\}"
)
_CONDITIONAL = re.compile(r"\\(?:(if(?!thenelse|f\b)[a-zA-Z]*)|(fi)|(else))(?![a-zA-Z])|%[^\r\n]*")
_INPUT = re.compile(r"\\\\|\\%|%[^\r\n]*|\\(?:input|include|subfile)\s{0,9}\{([^{}]+)\}")
SENTENCE = re.compile(r"\{(?=[A-Z][a-z]* (?:[\w,'-]++ ){2}[^{}\\=;]{0,2000}[a-z][.!?]\s*\})")
BEFORE_ARGUMENT = re.compile(r"[ \t]*+(?:%[^\r\n]*+)?(?:\r\n|[\r\n])?[ \t]*+(?=\{(?!\\(?:em|it|bf)\b))")
CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
WORDS = re.compile(r"(?:[^\\{}$%&~\r\n`'\ufeff]|(?<!')'(?!'))+")
SPECIAL = re.compile(r"``|''|[{}~&`'\ufeff]")
PRINTED = {"``": "“", "''": "”", "~": " ", "`": "'", "'": "'"}
BREAK = re.compile(r"(?:\r\n|\r|\n)[ \t]*")
COMMENT = re.compile(r"%[^\r\n]*(?:(?:\r\n|\r|\n)[ \t]*(?![\r\n \t]))?")
OPTION = re.compile(r"\*?(?:\[(?:[^\[\]{}]|\{[^{}]*+\})*+\])*+")
_SPACED_OPTION = re.compile(r"[ \t]*+(?:\r\n|[\r\n])?[ \t]*+\[(?:[^\[\]{}]|\{[^{}]*+\}){0,200}+\](?=\s*+[{\\])")
ALIAS = re.compile(r"(\\[a-zA-Z]++)\}?\s*+\{\\(begin|end)\{(\w++\*?)\}\}")  # As \be is, for \begin{equation}.
UNBRACED = {"input": re.compile(r" ++[^\s{}]++"), "tikz": re.compile(r"[^;]{0,2000}+;")}
ADDRESS = re.compile(r"\{[^{}]*+\}")  # A per cent sign in it starts no comment.
_BRACE = re.compile(r"\\.|(?:(?<=\s)%|%(?![0-9A-Fa-f]{2}))[^\r\n]*|[{}]", re.DOTALL)  # Not a URL's %20.
_MATH_END = re.compile(r"\\[^)\]]|\$\$?|\\[)\]]|(?:\r\n|\r(?!\n)|\n)[ \t]*[\r\n]", re.DOTALL)


def after(pattern: re.Pattern[str], source: str, at: int) -> int:
    match = pattern.match(source, at)
    return match.end() if match else at


def after_arguments(source: str, at: int, most: int = 9, spaced: int = 1) -> int:
    """The first `spaced` of them may follow a space or a line break."""
    for number in range(most):
        at = after(OPTION, source, after(_SPACED_OPTION, source, at) if number == 0 else at)
        at = after(BEFORE_ARGUMENT, source, at) if number < spaced else at
        if not source.startswith("{", at):
            break
        depth = 0
        for brace in _BRACE.finditer(source, at):
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if not depth:
                at = brace.end()
                break
        else:
            return len(source)
    return at


def after_maths(source: str, at: int, closer: str) -> int:
    """Maths that is never closed ends with its paragraph."""
    for match in _MATH_END.finditer(source, at):
        if match[0].startswith(closer):
            return match.start() + len(closer)
        if match[0].isspace():
            return match.start()
    return len(source)


def find(source: str, needle: str, at: int) -> int:
    found = source.find(needle, at)
    return len(source) if found < 0 else found + len(needle)


def after_false(source: str, at: int) -> int:
    depth = 1
    for match in _CONDITIONAL.finditer(source, at):
        depth += bool(match[1]) - bool(match[2])
        if not depth or (depth == 1 and match[3]):
            return match.end()
    return len(source)


def inputs(source: str) -> list[str]:
    """The files that it reads in, as it names them."""
    return [name.strip() for name in _INPUT.findall(source) if name]
