"""Drawing a choice of many parts from softmaxes, and judging how likely it was.

Rows are the last axis of every tensor here and in the networks that use it. Their other axes are
short, and torch works through a long last axis many times faster.
"""

import torch
from torch import Tensor, nn

BARRED = -1e9  # the logit of an option that is not on offer
_HOPELESS = -100.0  # a log of a chance that only a barred option has


class Chooser:
    """Picks the parts of a choice in turn: at random, the likeliest, or those of `given`."""

    def __init__(self, explore: bool = False, given: Tensor | None = None) -> None:
        self.explore = explore
        self._given = None if given is None else given.reshape(len(given), -1).T.long()
        self._made: list[tuple[Tensor, Tensor, Tensor | None]] = []

    def given(self, num_parts: int) -> Tensor | None:
        """The next (parts, rows) picks, if a choice is being replayed."""
        if self._given is None:
            return None
        start = sum(len(picks) for _, picks, _ in self._made)
        return self._given[start : start + num_parts].contiguous()

    def pick(self, logits: Tensor, counts: Tensor | None = None) -> Tensor:
        """(parts, options, rows) logits -> (parts, rows) picks.

        A part whose `counts` is False has no effect, and so gets neither credit nor blame.
        """
        picks = self.given(len(logits))
        if picks is None:
            picks = draw(logits) if self.explore else logits.argmax(dim=1)
        self.note(logits, picks, counts)
        return picks

    def note(self, logits: Tensor, picks: Tensor, counts: Tensor | None = None) -> None:
        """Take in picks that were made elsewhere."""
        self._made.append((logits.log_softmax(dim=1), picks, counts))

    def choices(self) -> Tensor:
        """(rows, parts)."""
        return torch.cat([picks for _, picks, _ in self._made]).T

    def log_probability(self) -> Tensor:
        return self._total([logs.gather(1, picks[:, None])[:, 0] for logs, picks, _ in self._made])

    def entropy(self) -> Tensor:
        """Unlike `exp`, softmax is not slowed by barred options."""
        return -self._total([(logs.softmax(dim=1) * logs).sum(dim=1) for logs, _, _ in self._made])

    def mean_log_chance(self) -> Tensor:
        """A bonus that, unlike the entropy, still lifts an option whose chance is nearly 0."""
        return self._total([logs.clamp(min=_HOPELESS).mean(dim=1) for logs, _, _ in self._made])

    def _total(self, by_part: list[Tensor]) -> Tensor:
        pairs = zip(by_part, self._made, strict=True)
        counted = [each if counts is None else each * counts for each, (*_, counts) in pairs]
        return torch.cat(counted).sum(dim=0)


def draw(logits: Tensor) -> Tensor:
    """An option for each part of each row, by the softmax of (parts, options, rows) logits."""
    running = logits.softmax(dim=1).cumsum(dim=1)
    totals = running[:, -1:]
    return running.le_(torch.rand_like(totals) * totals).sum(dim=1).long()


def through(layer: nn.Linear, inputs: Tensor) -> Tensor:
    """The layer applied along the first axis."""
    flat = inputs.flatten(1)
    if layer.bias is None:
        return (layer.weight @ flat).unflatten(1, inputs.shape[1:])
    return torch.addmm(layer.bias[:, None], layer.weight, flat).unflatten(1, inputs.shape[1:])


def head(hidden_size: int, num_outputs: int) -> nn.Linear:
    """A last layer that starts out nearly indifferent."""
    layer = nn.Linear(hidden_size, num_outputs)
    with torch.no_grad():
        layer.weight *= 0.1
        layer.bias.zero_()
    return layer
