"""Trains the digit model: python -m training.train MNIST_FOLDER SEMEION.npz mlexam/scan/model/digits.npz

Needs PyTorch, which mlexam itself does not. MNIST_FOLDER holds the four uncompressed IDX files. SEMEION.npz holds
`images` (uint8, 255 is ink) and `labels`.
"""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from mlexam.scan.glyphs import STRIDES, SYMBOLS, normalise
from training.samples import Samples, read_mnist

CHANNELS = (1, 24, 40, 56, 64)
KERNELS = (5, 3, 3, 3)
LAST_SIDE = 4
HIDDEN = 96
BATCH = 128


def network():
    layers = []
    for inputs, outputs, kernel, stride in zip(CHANNELS[:-1], CHANNELS[1:], KERNELS, STRIDES, strict=True):
        layers += [nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2), nn.BatchNorm2d(outputs), nn.ReLU()]
    hidden, output = nn.Linear(CHANNELS[-1] * LAST_SIDE**2, HIDDEN), nn.Linear(HIDDEN, len(SYMBOLS))
    return nn.Sequential(*layers, nn.Flatten(), nn.Dropout(0.15), hidden, nn.ReLU(), output)


def train(model, samples, steps):
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.15)
    for step in range(steps):
        glyphs, labels = map(torch.from_numpy, samples.batch(BATCH))
        loss = nn.functional.cross_entropy(model(glyphs.unsqueeze(1)), labels)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 200 == 0:
            print(f"step {step}: loss {loss.item():.3f} after {time.process_time():.0f} CPU s", flush=True)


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


def accuracy(model, images, labels):
    glyphs = np.stack([normalise(cv2.resize(image, (48, 48)).astype(np.float32)) for image in images])
    with torch.no_grad():
        scores = torch.cat([model(batch) for batch in torch.from_numpy(glyphs).unsqueeze(1).split(BATCH)])
    return np.mean(scores.argmax(1).numpy() == labels)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("mnist", "semeion", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, default=5000)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)

    with np.load(arguments.semeion) as stored:
        semeion = stored["images"], stored["labels"]
    model = network().to(memory_format=torch.channels_last)
    train(model, Samples(read_mnist(arguments.mnist, "train"), semeion, np.random.default_rng(0)), arguments.steps)
    np.savez_compressed(arguments.out, *export(model.eval()))
    print(f"MNIST test digits: {accuracy(model, *read_mnist(arguments.mnist, 't10k')):.2%} right")


if __name__ == "__main__":
    main()
