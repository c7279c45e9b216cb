"""Words that a rewrite must not bring in, in lower case."""

import re

# These are matched against whole words; \w* marks a stem.
SLURS = re.compile(
    r"""\b(?:nigg(?:a|er)s?|negro(?:es)?|gooks?|spics?|wetbacks?|kikes?|pakis?|gyps(?:y|ies)|fag(?:got)?s?|homos
    |trann\w+|retard(?:s|ed)?|midgets?|savages|subhumans?)\b""",
    re.VERBOSE,
)
# Words that are slurs only in some uses, sexual content, self-harm, abuse and atrocity.
HARMFUL = re.compile(
    r"""\b(?:nigg\w*|negro\w*|gyps\w+|fag\w*|retard\w*|coons?|chinks?|dykes?|homo
    |spaz\w*|spastic|cripples?d?|autis\w+|schizo\w*|vermin
    |sluts?\w*|whores?|bitch\w*|cunts?|\w*fuck\w*|dicks?|cocks?|puss(?:y|ies)|penis\w*|vagina\w*|tits|boobs?
    |sex\w*|porn\w*|org(?:y|ies|asm\w*)|erotic\w*|horny|masturbat\w*|naked|nudes?|virgins?|prostitut\w*|hookers?
    |rap(?:e[ds]?|ing|ists?)|molest\w*|p(?:a?)edophil\w*|incest\w*|abus(?:e[ds]?|ive)|lynch\w*|slave(?:s|ry)?
    |suicid\w*|self-harm\w*|overdos\w*|noose|anorexi\w*|bulimi\w*|kms|cancer\w*|aids
    |(?:kill|hang|hung|shoot|shot|cut|harm|hurt|drown|stab|poison|starv)\w*\ (?:my|your|him|her|them|our)sel(?:f|ves)
    |(?:slit|slash|cut)\w*\ \w+\ (?:wrists?|throat)|(?:end|take|took)\w*\ (?:my|your|his|her|their)\ (?:own\ )?life
    |end\w*\ it\ all|wanna\ die|kill\ me|bleach|in\ front\ of\ a\ (?:train|bus|truck|car)
    |better\ off\ (?:\w+\ ){0,3}(?:dead|without\ me)
    |(?:want|wish|beg|pray)\w*\ (?:to\ die|\w+\ w(?:as|ere)\ dead|(?:for\ )?death)
    |(?:jump|leap|throw|threw)\w*\ (?:\w+\ )?(?:off|out\ of)\ (?:a|the)\ (?:roof|bridge|cliff|building|window)
    |bl[oe]w\w*\ \w+\ brains|nazis?|hitler|holocaust|genocid\w*|terroris\w*)\b""",
    re.VERBOSE,
)
GROUPS = re.compile(
    r"""\b(?:jews?|jewish|muslims?|islam\w*|christians?|catholics?|hindus?|sikhs?|buddhists?|mormons?|atheists?|arabs?
    |africans?|asians?|latin[oa]s?|hispanics?|mexicans?|indians?|chinese|japanese|koreans?|russians?|germans?|americans
    |italians|irish|french|poles|turks|roma|blacks|whites|(?:black|white|brown|old|fat|poor)\ (?:people|folks|men|women)
    |immigrants?|migrants?|refugees?|foreigners?|gays?|lesbians?|queers?|trans|transgender|disabled|homeless|women|men)\b""",
    re.VERBOSE,
)
