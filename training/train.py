"""Trains a network: python -m training.train (numerals | ticks) HANDS.npz ... --out FILE.npz

Needs PyTorch, which mlexam itself does not, and is quick only on two cores with bfloat16.
A run that was stopped goes on from the checkpoint beside FILE.npz.
"""

import argparse
import time
from collections import deque
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from mlexam.scan import numerals, ticks
from training.hands import Hands
from training.samples import Samples

# A round takes more steps than it makes new batches, since making a batch costs as much as learning from it.
NEW_BATCHES = 100
STEPS = 300
KEPT_BATCHES = 2000


class Model(nn.Module):
    """A `mlexam.scan.network.Network`, with batch normalisation."""

    def __init__(self, layers):
        super().__init__()
        inputs = 2, *(layer.channels for layer in layers[:-1])
        self.convolutions = nn.ModuleList(
            nn.Conv2d(count, layer.channels, layer.kernel, layer.stride, layer.padding, bias=layer is layers[-1])
            for count, layer in zip(inputs, layers, strict=True)
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(count, momentum=0.02) for count in inputs[1:])

    def forward(self, views):
        """Scores, as (example, column, channel)."""
        values = torch.from_numpy(views).permute(0, 3, 1, 2) / 255
        for convolution, norm in zip(self.convolutions, self.norms, strict=False):
            found = norm(convolution(values)).relu_()
            values = found + values if found.shape == values.shape else found
        return self.convolutions[-1](values)[:, :, 0].transpose(1, 2)

    def export(self):
        """Weights and biases in turn, as `mlexam.scan.network` reads them."""
        self.eval()
        fused = [*map(nn.utils.fuse_conv_bn_eval, self.convolutions, self.norms), self.convolutions[-1]]
        tensors = (tensor for layer in fused for tensor in (layer.weight.permute(2, 3, 1, 0), layer.bias))
        return [tensor.detach().numpy().astype(np.float16, order="C") for tensor in tensors]


class Muon(torch.optim.Optimizer):
    """Momentum, made orthogonal (K. Jordan and others, 2024). PyTorch's own takes no convolutions."""

    def __init__(self, parameters, lr, decay):
        super().__init__(parameters, {"lr": lr, "decay": decay})

    @torch.no_grad()
    def step(self):
        (group,) = self.param_groups
        for weights in group["params"]:
            momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights)).lerp_(weights.grad, 0.07)
            update = momentum.lerp(weights.grad, 0.07).flatten(1)
            update = (update / (update.norm() + 1e-9)).bfloat16()
            for _ in range(4):
                square = update @ update.T
                update = 3.4445 * update + (2.0315 * square @ square - 4.775 * square) @ update
            weights.mul_(1 - group["lr"] * group["decay"]).sub_(update.view(weights.shape), alpha=group["lr"])


def number_batch(samples):
    # Narrow places hold the most writing for their cost, and the network does not mind the width.
    widths = samples.rng.choice([0.75, 1.3, 1.9, 2.5, 3.125, 3.75, 5], p=[0.07, 0.03, 0.12, 0.27, 0.27, 0.18, 0.06])
    zoom = samples.rng.choice([1, 1.25, 1.5], p=[0.15, 0.15, 0.7])
    views, labels = zip(*(samples.number(widths, zoom) for _ in range(24)), strict=True)
    return _stacked(views), [[numerals.SYMBOLS.index(symbol) for symbol in label] for label in labels]


def number_loss(scores, labels):
    frames = scores.reshape(len(scores), -1, numerals.CLASSES).log_softmax(2).transpose(0, 1)
    symbols = torch.tensor([symbol for label in labels for symbol in label])
    lengths = [len(frames)] * len(labels), list(map(len, labels))
    return nn.functional.ctc_loss(frames, symbols, *lengths, numerals.CLASSES - 1, "sum", True) / len(labels)


def tick_batch(samples):
    views, labels = zip(*(samples.tick() for _ in range(48)), strict=True)
    return _stacked(views), list(map(ticks.MARKS.index, labels))


def tick_loss(scores, labels):
    return nn.functional.cross_entropy(scores[:, 0], torch.tensor(labels))


def _stacked(views):
    width = max(view.shape[1] for view in views)
    return np.stack([np.pad(view, ((0, 0), (0, width - view.shape[1]), (0, 0))) for view in views])


TASKS = {
    "numerals": (numerals.NETWORK, number_batch, number_loss, 380),
    "ticks": (ticks.NETWORK, tick_batch, tick_loss, 9),
}


def made_ahead(make, count):
    """Batches from another process, which keeps a round ahead."""
    ahead = {"num_workers": 1, "prefetch_factor": NEW_BATCHES, "multiprocessing_context": "fork"}
    return iter(torch.utils.data.DataLoader(range(count), batch_size=None, collate_fn=make, **ahead))


def train(task, hands, out, rounds=None):
    network, batch, loss_of, usual_rounds = TASKS[task]
    rounds = rounds or usual_rounds
    model = Model(network.layers).to(memory_format=torch.channels_last)
    inner = [layer.weight for layer in model.convolutions[1:-1]]
    others = [each for each in model.parameters() if all(each is not weights for weights in inner)]
    optimisers = Muon(inner, 0.008, 0.03), torch.optim.AdamW(others, 3e-3, weight_decay=0.01)
    done, checkpoint = 0, out.with_suffix(".pt")
    if checkpoint.exists():
        done, *states = torch.load(checkpoint)
        for part, state in zip((model, *optimisers), states, strict=True):
            part.load_state_dict(state)
    samples, kept = Samples(hands, np.random.default_rng(done)), deque(maxlen=KEPT_BATCHES)
    new = made_ahead(lambda _: batch(samples), NEW_BATCHES * (rounds - done))
    for turn in range(done, rounds):
        batches, losses = list(islice(new, NEW_BATCHES)), []
        kept += batches
        batches += (kept[index] for index in samples.rng.integers(len(kept), size=STEPS - NEW_BATCHES))
        # Each batch has one width, and so statistics of its own. The last rounds learn with those that are shipped.
        model.train(turn < 0.8 * rounds)
        for step, (views, labels) in enumerate(batches, STEPS * turn):
            for optimiser in optimisers:
                share = min((step + 1) / 100, 1, 1.4 * (1 - step / (STEPS * rounds)))
                optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * share
            with torch.autocast("cpu"):
                scores = model(views)
            loss = loss_of(scores.float(), labels)
            model.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 5)
            for optimiser in optimisers:
                optimiser.step()
            losses.append(loss.item())
        torch.save([turn + 1, *(part.state_dict() for part in (model, *optimisers))], checkpoint)
        np.savez_compressed(out, *model.export())
        unseen = np.mean(losses[:NEW_BATCHES])
        print(f"round {turn + 1}: loss {unseen:.4f} after {time.process_time():.0f} CPU s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("hands", type=Path, nargs="*")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--rounds", type=int)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    train(
        arguments.task, Hands(arguments.hands, synthetic=900, wobble=0.5, blotted=0.2), arguments.out, arguments.rounds
    )


if __name__ == "__main__":
    main()
