"""What site generators and MathJax add to Markdown and HTML alike."""

import re

# A blank line after the first mark makes it a rule.
FRONT_MATTER = re.compile(r"\n?(---|\+\+\+) *\n(?! *\n).*?(?<=\n)(?:\1|\.\.\.) *(?=\n|\Z)", re.DOTALL)
_CODE = "highlight|code|codeblock|mermaid|math|katex|comment|capture|rawhtml"
# Parts of patterns that are verbose, and in which a dot matches a line end.
CODE_SHORTCODE = rf"""\{{\{{[<%]\ *(?P<hugo>{_CODE})(?![\w-]|[^}}]{{0,500}}/\ *>)
    .{{0,10000}}?\{{\{{[<%]\ */\ *(?P=hugo)\ *[>%]\}}\}}
    | \{{%-?\ *(?P<liquid>{_CODE})(?![\w-]).{{0,10000}}?\{{%-?\ *end(?P=liquid)\ *-?%\}}"""
MATHS_ENVIRONMENT = r"\\begin\{(?P<environment>\w+\*?)\}.{0,5000}?\\end\{(?P=environment)\}"
