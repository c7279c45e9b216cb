"""Stepping the infiller's decoder, with its key-value cache."""

from collections.abc import Sequence

import numpy as np

from ..records import Level
from .prompts import Mask
from .runtime import Models, padded


class Decoding:
    """Beams for several masks at once. It starts with one beam a request; `log_probs` has a row a beam.

    All beams are tokens of one sequence, and each sees only its own ancestors and its own source.
    """

    def __init__(self, models: Models, requests: Sequence[tuple[Mask, Level]]) -> None:
        self._models = models
        prompts = models.prompts("infiller")
        source = padded([prompts.source(mask) for mask, _ in requests])
        self._memory = models.run("encoder", source)
        for name, cached in list(self._memory.items()):
            self._memory[name.replace("source", "past")] = cached[:, :, :0]

        leads = [[*stem, *branch] for stem, branch in (prompts.lead_in(*request) for request in requests)]
        owner = np.repeat(np.arange(len(leads)), [len(lead) for lead in leads])
        source_owner = np.where(source["mask"], np.arange(len(leads))[:, None], -1).ravel()
        self._run(
            ids=np.concatenate(leads),
            positions=np.concatenate([np.arange(len(lead)) for lead in leads]),
            sees=np.tril(owner[:, None] == owner),
            sees_source=owner[:, None] == source_owner,
            rows=np.cumsum([len(lead) for lead in leads]) - 1,
        )

    def step(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        """Replace the beams: the i-th new one is the old beam `parents[i]` followed by `tokens[i]`."""
        kept = np.array(parents)
        sees = np.hstack([self._sees[kept], np.eye(len(kept), dtype=bool)])
        self._run(np.array(tokens), self._positions[kept] + 1, sees, self._sees_source[kept], np.arange(len(kept)))

    def _run(
        self,
        ids: np.ndarray,
        positions: np.ndarray,
        sees: np.ndarray,
        sees_source: np.ndarray,
        rows: np.ndarray,
    ) -> None:
        inputs: dict[str, np.ndarray] = {
            "ids": ids[None].astype(np.int64),
            "positions": positions[None].astype(np.int64),
            "sees": sees.astype(np.float32),
            "sees_source": sees_source.astype(np.float32),
            "rows": rows.astype(np.int64),
        }
        outputs = self._models.run("decoder", inputs | self._memory)
        self.log_probs: np.ndarray = outputs.pop("log_probs")
        self._memory.update({name.replace("next", "past"): cached for name, cached in outputs.items()})
        self._positions: np.ndarray = positions[rows]
        self._sees: np.ndarray = sees[rows]
        self._sees_source: np.ndarray = sees_source[rows]
