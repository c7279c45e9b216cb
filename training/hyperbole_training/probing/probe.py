"""The probe: a projection to 256, self-attention pooling and a linear classifier, on frozen states."""

import copy
from dataclasses import dataclass

import torch

WIDTH = 256


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper's."""

    epochs: int = 5
    learning_rate: float = 5e-5
    batch_size: int = 32


@dataclass(frozen=True)
class Task:
    states: torch.Tensor  # One layer's, by token.
    tokens: torch.Tensor  # Each example's rows of `states`, padded with -1.
    labels: torch.Tensor
    classes: int


class Probe(torch.nn.Module):
    def __init__(self, task: Task) -> None:
        super().__init__()
        self.projection = torch.nn.Linear(task.states.shape[1], WIDTH)
        self.attention = torch.nn.Linear(WIDTH, 1, bias=False)
        self.classifier = torch.nn.Linear(WIDTH, task.classes)

    def forward(self, task: Task, examples: torch.Tensor) -> torch.Tensor:
        """The projection is linear, so pooling before it gives the same logits for a tenth of the work."""
        tokens = task.tokens[examples]
        tokens = tokens[:, : int((tokens >= 0).sum(1).max())]
        states = task.states[tokens]
        scores = states @ (self.attention.weight[0] @ self.projection.weight)
        weights = scores.masked_fill(tokens < 0, -torch.inf).softmax(1)
        return self.classifier(self.projection((weights[:, None] @ states)[:, 0]))

    def loss(self, task: Task, examples: torch.Tensor) -> torch.Tensor:
        """Mean cross-entropy, in nats."""
        return torch.nn.functional.cross_entropy(self(task, examples), task.labels[examples])


def fit(task: Task, train: torch.Tensor, dev: torch.Tensor, settings: Settings, seed: int) -> Probe:
    """The probe of the epoch with the lowest loss on dev."""
    torch.manual_seed(seed)
    probe, epochs = Probe(task), []
    optimizer = torch.optim.Adam(probe.parameters(), settings.learning_rate, fused=True)
    for _ in range(settings.epochs):
        for batch in train[torch.randperm(len(train))].split(settings.batch_size):
            optimizer.zero_grad()
            probe.loss(task, batch).backward()
            optimizer.step()
        with torch.no_grad():
            epochs.append((float(probe.loss(task, dev)), copy.deepcopy(probe.state_dict())))
    probe.load_state_dict(min(epochs, key=lambda epoch: epoch[0])[1])
    return probe.requires_grad_(False)
