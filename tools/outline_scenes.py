"""Writes the outlined scenes that `general` is trained on, from YOLO datasets' train splits.

A polygon label is drawn as it is. An object that has only a box is outlined by SAM 2.1, which
needs `pip install transformers`. A run that was stopped goes on where it was.
"""

import argparse
import functools
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from tqdm import tqdm

from uq_perception.arrays import Array, Image
from uq_perception.geometry.box import Box
from uq_perception.geometry.resampling import resample
from uq_perception.io.datasets.dataset import readable
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.datasets.yolo_labels import label_path
from uq_perception.io.text import read_text
from uq_perception.synthesis.scenes import OutlinedScene

SAM = "facebook/sam2.1-hiera-tiny"
SIDE = 512  # half of what SAM was trained on, which the zoom on the objects makes up for
MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


@functools.cache
def sam() -> Any:
    from transformers import Sam2Config, Sam2Model

    config = Sam2Config.from_pretrained(SAM)
    config.prompt_encoder_config.image_size = SIDE
    config.vision_config.backbone_feature_sizes = [[SIDE // step] * 2 for step in (4, 8, 16)]
    return Sam2Model.from_pretrained(SAM, config=config, use_kernels=False).eval()


@torch.no_grad()
def masks_by_sam(image: Image, boxes: list[Box]) -> list[Array]:
    corners = np.array([[box.x, box.y, box.right, box.bottom] for box in boxes])
    low, high = corners[:, :2].min(axis=0), corners[:, 2:].max(axis=0)
    side = max(1.2 * (high - low).max(), SIDE / 2)
    window = Box.around((low[0] + high[0]) / 2, (low[1] + high[1]) / 2, side, side).rounded()
    pixels = (resample(image, window, SIDE, SIDE) / 255 - MEAN) / STD
    prompts = (corners - [window.x, window.y] * 2) * SIDE / window.width
    output = sam()(
        pixel_values=torch.tensor(pixels).float().permute(2, 0, 1)[None],
        input_boxes=torch.tensor(prompts).float()[None],
        multimask_output=False,
    )
    masks = []
    for logits, box in zip(output.pred_masks[0, :, 0].numpy(), boxes, strict=True):
        step = window.width / len(logits)
        x, y = window.x + (step - 1) / 2, window.y + (step - 1) / 2
        back = np.array([[step, 0, x], [0, step, y]])
        inside = cv2.warpAffine(logits, back, image.shape[1::-1], borderValue=-9) > 0
        masks.append(np.zeros_like(inside))
        allowed = box.grown(1.1).intersection(Box.of(image)).slices
        masks[-1][allowed] = inside[allowed]
    return masks


def masks_by_polygon(image: Image, lines: list[list[str]]) -> list[Array]:
    masks = []
    for _, *numbers in lines:
        points = np.array(numbers, float).reshape(-1, 2) * image.shape[1::-1] - 0.5
        blank = np.zeros(image.shape[:2], np.uint8)
        masks.append(cv2.fillPoly(blank, [np.int32(np.round(points * 16))], 1, shift=4) > 0)
    return masks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--top", type=float, default=0, help="share of each frame to cut off")
    args = parser.parse_args()
    dataset = load_dataset(args.data)
    for sample, image in tqdm(readable(dataset.splits["train"]), dataset.name):
        path = args.out / dataset.name / f"{Path(sample.name).stem}.npz"
        if path.exists() or not sample.annotations:
            continue
        text = read_text(label_path(Path(sample.name)))
        lines = [line.split() for line in text.splitlines() if line.strip()]
        if all(len(line) > 5 for line in lines):
            masks = masks_by_polygon(image, lines)
        else:
            masks = masks_by_sam(image, [one.box(image) for one in sample.annotations])
        labels = [dataset.classes[int(line[0])] for line in lines]
        top = round(args.top * len(image))
        OutlinedScene.of(image[top:], [mask[top:] for mask in masks], labels).save(path)


if __name__ == "__main__":
    main()
