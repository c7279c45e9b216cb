"""The bundle's format: the one module that knows which files there are and what the manifest says.

A *kit* is what the package carries: weightless graphs, fp16 adapters, reference outputs, the bank and `kit.json`.
A *bundle* is a kit merged with its base checkpoints, ready for ONNX Runtime, described by `bundle.json`.
"""

import hashlib
import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from ..errors import ModelError
from ..records import LEVELS

FORMAT = 1
SHIPPED = Path(__file__).parents[1] / "shipped"
KIT, BUNDLE, REFERENCE = "kit.json", "bundle.json", "reference.safetensors"
BANK, BANK_VECTORS = "bank.tsv", "bank.npy"  # A bundle may have no bank.
TAGGER = "en_core_web_md"

Precision = Literal["int8", "fp32"]
PRECISIONS: tuple[Precision, ...] = get_args(Precision)
GRAPHS = {
    "detector": ("detector",),
    "infiller": ("encoder", "decoder"),
    "paraphrase": ("paraphrase",),
    "ranker": ("ranker",),
}


@dataclass(frozen=True)
class Base:
    """A hub model at a commit, or a folder (no revision)."""

    name: str
    revision: str
    checksums: dict[str, str] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Base":
        return cls(record["name"], record["revision"], record["checksums"])


@dataclass(frozen=True)
class Calibration:
    """Thresholds and weights, chosen on dev data by `hyperbole eval calibrate`. The defaults change nothing."""

    hyperbole: tuple[float, float] = (1.0, 0.0)  # Slope and bias on the detector's logit.
    sensitive: float = 0.5  # From here up, a passage is left alone.
    alone: float = 0.0  # A sentence without its neighbours may mislead, so it has to reach this too.
    personal: float = 0.0  # From here up, a sensitive passage is not toned down either.
    harmful: float = 0.0  # From here up, a sensitive passage is not exaggerated even on request.
    flag: dict[str, float] = field(default_factory=lambda: {"literal": 0.5, "hyperbole": 0.5})
    # A span below this gets no rewrite unless the user picks it.
    offer: dict[str, float] = field(default_factory=lambda: {"literal": 0.1, "hyperbole": 0.1})
    gamma: dict[str, float] = field(default_factory=lambda: dict.fromkeys(LEVELS, 0.0))  # Equation 3's lower bound.
    usable: dict[str, float] = field(default_factory=lambda: {"usable": 1.0})  # Weight of each feature in `rank`.
    delightful: dict[str, float] = field(default_factory=dict)  # The same, for a usable rewrite's being a delight.
    floor: float = 0.0  # A rewrite less likely than this to be usable is dropped.


@dataclass(frozen=True)
class Mover:
    """The parts of a bundle that were trained MOVER's way. The shipped one has none."""

    classifier: bool = False  # Whether the ranker only tells hyperbole, to be used with equation 3.
    patterns: Sequence[str] = ()  # If any, the infiller is the paper's, and masks are spans with these POS n-grams.
    tagger: str = TAGGER


@dataclass(frozen=True)
class Manifest:
    bases: dict[str, Base]  # By model.
    calibration: Calibration
    precision: Precision | None = None  # A kit has graphs for both.
    files: dict[str, tuple[int, str]] = field(default_factory=dict)  # Each one's fingerprint, in a bundle.
    mover: Mover = Mover()

    @property
    def built(self) -> set[str]:
        """The models that a bundle has. The shipped one gains them as they are needed."""
        return {model for model in GRAPHS if tokenizer_file(Path(), model).name in self.files}

    def write(self, path: Path) -> None:
        path.write_text(json.dumps({"format": FORMAT, **asdict(self)}, indent=1) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> "Manifest":
        if not path.is_file():
            raise ModelError(f"{path.parent} is not a model bundle: it has no {path.name}")
        try:
            record = json.loads(path.read_text(encoding="utf-8"))
            if record["format"] > FORMAT:
                raise ModelError(
                    f"{path.parent} has format {record['format']}, newer than the {FORMAT} that this release "
                    "reads; upgrade Hyperbole"
                )
            bases = {model: Base.from_json(record["bases"][model]) for model in GRAPHS}
            files = {name: (size, checksum) for name, (size, checksum) in record["files"].items()}
            calibration, mover = Calibration(**record["calibration"]), Mover(**record["mover"])
            return cls(bases, calibration, record["precision"], files, mover)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise damaged(path.parent, f"{path.name} is unreadable: {error!r}") from error


def damaged(folder: Path, cause: str) -> ModelError:
    return ModelError(f"the bundle in {folder} is damaged ({cause}); export it again, or run: hyperbole models install")


def adapter_file(kit: Path, model: str) -> Path:
    return kit / f"{model}.safetensors"


def kit_graph(kit: Path, graph: str, precision: Precision) -> Path:
    return kit / f"{graph}.{precision}.onnx"


def graph_file(bundle: Path, graph: str) -> Path:
    return bundle / f"{graph}.onnx"


def weights_file(bundle: Path, graph: str) -> Path:
    return bundle / f"{graph}.weights"


def tokenizer_file(bundle: Path, model: str) -> Path:
    return bundle / f"{model}.tokenizer.json"


def kit_id(kit: Path) -> str:
    """Changes whenever the kit does, so that an upgrade builds a bundle of its own."""
    digest = hashlib.sha256()
    for path in sorted(kit.iterdir()):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def open_bundle(folder: Path) -> Manifest:
    """The manifest, once every file that it lists is there at its full size."""
    manifest = Manifest.read(folder / BUNDLE)
    for name, (size, _) in manifest.files.items():
        if not (folder / name).is_file():
            raise damaged(folder, f"{name} is missing")
        if (folder / name).stat().st_size != size:
            raise damaged(folder, f"{name} is cut short or altered")
    return manifest


def verify(path: Path, manifest: Manifest) -> None:
    if fingerprint(path) != manifest.files[path.name]:
        raise damaged(path.parent, f"{path.name} is cut short or altered")


def fingerprint(path: Path) -> tuple[int, str]:
    """Size and CRC-32, which is quick enough to check whenever a file is loaded."""
    crc = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            crc = zlib.crc32(chunk, crc)
        return file.tell(), f"{crc:08x}"
