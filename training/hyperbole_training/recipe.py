"""A recipe: every choice that one training run makes, in a TOML file."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from hyperbole_engine.errors import InputError
from hyperbole_engine.files import read_text


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    model: Literal["detector", "infiller", "paraphrase", "ranker", "mover-infiller", "mover-classifier"]
    # Of the checkpoint. The default is the model's place in a bundle, which is where `export` looks for it.
    name: str | None = Field(None, pattern=r"^[\w-]+$")
    base: str  # A name on the Hugging Face hub, or a folder.
    revision: str = "main"
    corpus: Path | None = None  # Relative to the recipe.
    public_data: bool = True
    # How often each group of examples is seen in an epoch: 0.5 is a random half. A group that is not named is
    # left out, so a new one changes no recipe. Only a recipe without a corpus may have no mix, and takes all there is.
    mix: dict[str, NonNegativeFloat] = {}
    # Start from the weights of this checkpoint in the same run folder, or from the "shipped" model.
    start_from: str | None = None
    rank: PositiveInt
    epochs: NonNegativeInt = 1  # With 0, the checkpoint is the base as it is.
    batch_size: PositiveInt  # Over all processes, so that their number does not change the recipe.
    learning_rate: PositiveFloat
    bf16: bool = False  # Compute in bfloat16 on hardware that has it, which is about four times as fast.
    seed: int = 0
    save_every: PositiveInt = 50
    # For tiny recipes: a cap on the examples, and config overrides that make the base small and random.
    max_examples: PositiveInt | None = None
    shrink: dict[str, int] = {}

    @property
    def place(self) -> str:
        return {"mover-infiller": "infiller", "mover-classifier": "ranker"}.get(self.model, self.model)


def read_recipe(path: Path) -> Recipe:
    try:
        recipe = Recipe(**tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from error
    except ValidationError as error:
        problems = (f"{path}: {'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise InputError("\n".join(problems)) from error
    if recipe.corpus and not recipe.mix:
        raise InputError(f"{path}: a recipe with a corpus needs a [mix] that names the groups to train on")
    return recipe.model_copy(update={"corpus": (path.parent / recipe.corpus).resolve() if recipe.corpus else None})


def read_recipes(paths: Sequence[Path]) -> list[Recipe]:
    """A folder stands for the recipes in it, by name; so the detector comes before the ranker that starts from it."""
    files = [file for path in paths for file in (sorted(path.glob("*.toml")) if path.is_dir() else [path])]
    if not files:
        raise InputError(f"{paths[0]} has no recipe (*.toml)")
    return [read_recipe(file) for file in files]
