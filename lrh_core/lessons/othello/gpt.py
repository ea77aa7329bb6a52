"""A GPT that learns to predict the next move of random 6×6 Othello games. It never sees a board or a rule."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lrh_core.lessons.othello import rules
from lrh_core.lessons.shared import training
from lrh_core.runtime.steps import Progress, Steps

SIZE = 6
MOVES = SIZE**2 + 1
"""The squares and the pass. One more token starts a game."""
CONTEXT = 64
"""Enough for a pass before every move but the first."""
LAYERS = 6
WIDTH = 160
HEADS = 5
NEURONS = 480
SEED = 0
STEPS = 7500
BATCH = 128
RATE = 4e-3
DECAY = 0.1

TRAINING, PROBING, CHOOSING, TESTING = range(4)
"""Each use has its own stream of games."""


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.before_attention = nn.LayerNorm(WIDTH)
        self.before_neurons = nn.LayerNorm(WIDTH)
        self.ask = nn.Linear(WIDTH, 3 * WIDTH, bias=False)
        self.gather = nn.Linear(WIDTH, WIDTH, bias=False)
        self.up = nn.Linear(WIDTH, NEURONS)
        self.down = nn.Linear(NEURONS, WIDTH, bias=False)

    def forward(self, state: Tensor) -> Tensor:
        heads = self.ask(self.before_attention(state)).unflatten(2, (3, HEADS, -1))
        queries, keys, values = heads.permute(2, 0, 3, 1, 4)
        # Spelt out, since torch's own attention takes ten times as long to train in bfloat16 on a processor.
        later = torch.full([state.shape[1]] * 2, -torch.inf, dtype=queries.dtype).triu(1)
        attended = (queries @ keys.mT * queries.shape[3] ** -0.5 + later).softmax(dim=3) @ values
        state = state + self.gather(attended.transpose(1, 2).flatten(2))
        return state + self.down(self.up(self.before_neurons(state)).relu())


class GPT(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokens = nn.Parameter(0.3 * torch.randn(MOVES + 1, WIDTH))
        self.places = nn.Parameter(0.3 * torch.randn(CONTEXT + 1, WIDTH))
        self.blocks = nn.ModuleList(Block() for _ in range(LAYERS))
        self.head = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, MOVES))

    def forward(
        self, moves: Tensor, edit: Callable[[int, Tensor], Tensor] = lambda _, state: state
    ) -> tuple[Tensor, list[Tensor]]:
        """Scores for the next move and every layer's state, each `[game, moves played so far, ...]`."""
        tokens = functional.pad(moves.clamp(min=0), (1, 0), value=MOVES)
        states = [edit(0, functional.embedding(tokens, self.tokens) + self.places[: tokens.shape[1]])]
        for layer, block in enumerate(self.blocks, start=1):
            states.append(edit(layer, block(states[-1])))
        return self.head(states[-1]), states


def untrained() -> GPT:
    return training.seeded(SEED, GPT)


def games(use: int, count: int, seed: int = 0) -> np.ndarray:
    return rules.random_games(SIZE, count, np.random.default_rng([use, seed]))


def legal_share(network: GPT, played: np.ndarray) -> float:
    """How often its likeliest move is legal."""
    with torch.no_grad():
        top = network(torch.from_numpy(played))[0][:, :-1].argmax(dim=2).numpy()
    legal = rules.replay(SIZE, played)[:, :-1].legal()
    return float(np.take_along_axis(legal, top[..., None], axis=2)[played != rules.END].mean())


def train(network: GPT, length: int = STEPS) -> Steps[list[dict[str, float]]]:
    """Every batch is new games. Returns the training record."""
    matrices = [weight for weight in network.blocks.parameters() if weight.dim() == 2]
    others = [weight for weight in network.parameters() if all(weight is not matrix for matrix in matrices)]
    muon = torch.optim.Muon(matrices, RATE, weight_decay=DECAY, adjust_lr_fn="match_rms_adamw")
    schedules = [training.cooling(optimiser, length, warming=100) for optimiser in (muon, training.adam(others, RATE))]
    watched = games(CHOOSING, 200)
    losses = []
    record = []
    for step, batch in zip(range(1, length + 1), _batches(), strict=False):
        with torch.autocast("cpu", torch.bfloat16):
            scores = network(batch[:, :-1])[0]
        loss = functional.cross_entropy(scores.float().flatten(0, 1), batch.flatten(), ignore_index=rules.END)
        training.descend(loss, *schedules)
        losses.append(loss.item())
        if step % 200 == 0 or step == length:
            mean = float(np.mean(losses[-200:]))
            legal = legal_share(network, watched)
            record.append({"step": step, "loss": round(mean, 4), "legal": round(legal, 4)})
            yield Progress(f"Step {step}: loss {mean:.4f}, {legal:.2%} legal", step / length)
    return record


def _batches() -> Iterator[Tensor]:
    draws = np.random.default_rng([TRAINING, SEED])
    while True:
        for batch in torch.from_numpy(rules.random_games(SIZE, 32 * BATCH, draws)).split(BATCH):
            yield batch[:, (batch != rules.END).any(dim=0)]
