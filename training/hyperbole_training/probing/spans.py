"""Span-labelled sentences in the paper's format: a JSON line has `text` and `targets`, with `span1` and `label`."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from hyperbole_engine.errors import InputError
from hyperbole_engine.files import read_lines

from ..public import Split


@dataclass(frozen=True)
class Target:
    """`start` and `end` count characters; the file counts the words between spaces."""

    text: str
    start: int
    end: int
    label: str
    split: Split


def _targets(line: str, split: Split) -> list[Target]:
    record, found = json.loads(line), []
    words = list(re.finditer(r"\S+", record["text"]))
    text = re.sub(r"\s", " ", record["text"])
    for target in record["targets"]:
        first, after = target["span1"]
        if not 0 <= first < after <= len(words):
            raise ValueError(f"span1 {[first, after]} is empty, or outside the {len(words)} words of the text")
        found.append(Target(text, words[first].start(), words[after - 1].end(), str(target["label"]), split))
    return found


def read_targets(folder: Path) -> list[Target]:
    """From `train`, `dev` and `test`, each `.json` or `.jsonl`."""
    targets: list[Target] = []
    for split in get_args(Split):
        path = next((path for suffix in ("json", "jsonl") if (path := folder / f"{split}.{suffix}").is_file()), None)
        if not path:
            raise InputError(f"{folder} has no {split}.json; for the paper's data, run: hyperbole data fetch")
        for number, line in read_lines(path):
            try:
                targets += _targets(line, split)
            except json.JSONDecodeError as error:
                raise InputError(f"{path}:{number}: expected one JSON object on each line ({error.msg})") from error
            except KeyError as error:
                raise InputError(f"{path}:{number}: {error} is missing") from error
            except (ValueError, TypeError) as error:
                raise InputError(f"{path}:{number}: {error}") from error
        if not any(target.split == split for target in targets):
            raise InputError(f"{path} has no labelled span")
    learned = {target.label for target in targets if target.split == "train"}
    if len(learned) < 2:
        raise InputError(f"{folder}: the training spans need two labels or more")
    if strangers := {target.label for target in targets} - learned:
        raise InputError(f"{folder}: no training span has the label {min(strangers)!r}")
    return targets
