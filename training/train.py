"""Trains the digit model: python -m training.train MNIST_FOLDER SEMEION.npz mlexam/scan/model/digits.npz

Needs PyTorch, which mlexam itself does not. MNIST_FOLDER holds the four uncompressed IDX files. SEMEION.npz holds
`images` (uint8, 255 is ink) and `labels`.
"""

import argparse
import time
from itertools import chain, count, islice
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from mlexam.scan.glyphs import STRIDES, SYMBOLS
from training.samples import Samples, read_digits

CHANNELS = (1, 32, 32, 64, 64, 96)
KERNELS = (5, 3, 3, 3, 3)
LAST_SIDE = 4
HIDDEN = 128
BATCH = 128


def network():
    layers = []
    for inputs, outputs, kernel, stride in zip(CHANNELS[:-1], CHANNELS[1:], KERNELS, STRIDES, strict=True):
        convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
        layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
    hidden, output = nn.Linear(CHANNELS[-1] * LAST_SIDE**2, HIDDEN), nn.Linear(HIDDEN, len(SYMBOLS))
    return nn.Sequential(*layers, nn.Flatten(), nn.Dropout(0.1), hidden, nn.ReLU(), output)


def train(model, glyphs, labels, steps):
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps, pct_start=0.08)
    rounds = (torch.randperm(len(labels)).split(BATCH) for _ in count())
    losses = []
    for step, rows in enumerate(islice(chain.from_iterable(rounds), steps), 1):
        loss = nn.functional.cross_entropy(model(glyphs[rows].unsqueeze(1) / 255), labels[rows])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 1000 == 0:
            print(f"step {step}: loss {np.mean(losses[-1000:]):.4f} after {time.process_time():.0f} CPU s", flush=True)


def export(model):
    """Weights and biases in turn, in the axis order of `mlexam.scan.glyphs`, with batch normalisation folded in."""
    convolutions, norms, (hidden, output) = (
        [layer for layer in model if isinstance(layer, kind)] for kind in (nn.Conv2d, nn.BatchNorm2d, nn.Linear)
    )
    tensors = []
    for convolution in map(nn.utils.fuse_conv_bn_eval, convolutions, norms):
        tensors += [convolution.weight.permute(2, 3, 1, 0), convolution.bias]
    by_place = hidden.weight.reshape(HIDDEN, -1, LAST_SIDE, LAST_SIDE).permute(2, 3, 1, 0).reshape(-1, HIDDEN)
    tensors += [by_place, hidden.bias, output.weight.T, output.bias]
    return [tensor.detach().numpy().astype(np.float16) for tensor in tensors]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("mnist", "semeion", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--samples", type=int, default=960_000)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)

    # Making a sample costs nearly as much as learning from it, so each is used a few times.
    samples = Samples(read_digits(arguments.mnist, arguments.semeion, held_out=False), np.random.default_rng(0))
    model = network().to(memory_format=torch.channels_last)
    train(model, *map(torch.from_numpy, samples.draw(arguments.samples)), arguments.steps)
    np.savez_compressed(arguments.out, *export(model.eval()))


if __name__ == "__main__":
    main()
