"""Resizing, sampling and box selection."""

from itertools import product

import numpy as np
from torch.nn import functional

from .case import case, fed, normal, tensors, uniform

SAMPLING_MODES = ["DEFAULT", "STRICT_ALIGN_CORNERS", "ALIGN_CORNERS", "OFFSET_CORNERS", "UNALIGN_CORNERS"]


def positions(mode, size, count, first=0):
    """Where `count` samples lie among `size` pixels, by the formulas in coremltools' reference."""
    steps = np.arange(count)
    if mode == "ALIGN_CORNERS" and count == 1:
        return np.array([first + (size - 1) / 2])
    offsets = {
        "DEFAULT": steps * size / count,
        "OFFSET_CORNERS": (steps + 0.5) * max(size - 1, 1) / count,
        "UNALIGN_CORNERS": (steps + 0.5) * size / count - 0.5,
    }.get(mode, steps * (size - 1) / max(count - 1, 1))
    return first + offsets.clip(0, size - 1)


def interpolated(x, *places):
    for axis, wanted in enumerate(places, x.ndim - len(places)):
        x = np.apply_along_axis(lambda row, at=wanted: np.interp(at, np.arange(row.size), row), axis, x)
    return x


def resizing():
    x = normal(2, 3, 5, 6)
    (image,) = tensors(x)
    for mode, (height, width) in product(SAMPLING_MODES, [(8, 4), (1, 13), (5, 9)]):
        expected = interpolated(x, positions(mode, 5, height), positions(mode, 6, width))
        target = {"target_size_height": height, "target_size_width": width}
        yield case("resize_bilinear", expected, x=fed(x), **target, sampling_mode=mode)
        yield case(
            "resize",
            expected,
            x=fed(x),
            shape=fed([height, width]),
            resized_dims=np.uint32(2),
            sampling_mode=mode,
        )
    yield case(
        "resize",
        interpolated(x[0], positions("DEFAULT", 6, 9)),
        x=fed(x[0]),
        shape=[9],
        resized_dims=np.uint32(1),
    )
    expected = interpolated(x, *(positions("DEFAULT", *sizes) for sizes in [(3, 4), (5, 5), (6, 3)]))
    yield case("resize", expected, x=fed(x), shape=[4, 5, 3], resized_dims=np.uint32(3))
    expected = functional.interpolate(image, (7, 11), mode="nearest-exact")
    yield case("resize_nearest_neighbor", expected, x=fed(x), target_size_height=7, target_size_width=11)
    yield case(
        "resize",
        expected,
        x=fed(x),
        shape=[7, 11],
        resized_dims=np.uint32(2),
        interpolation_mode="NEAREST_NEIGHBOR",
    )
    for factors, flexible_axes in product([(2, 3), (1.5, 0.5)], [[], [2, 3]]):
        common = {
            "x": fed(x, flexible_axes),
            "scale_factor_height": factors[0],
            "scale_factor_width": factors[1],
        }
        size = [int(length * factor) for length, factor in zip((5, 6), factors, strict=True)]
        yield case("upsample_nearest_neighbor", functional.interpolate(image, size), **common)
        for aligned in (False, True):
            expected = functional.interpolate(image, size, mode="bilinear", align_corners=aligned)
            yield case("upsample_bilinear", expected, **common, align_corners=aligned)
    expected = interpolated(x[0], positions("DEFAULT", 5, 10), positions("DEFAULT", 6, 6))
    yield case(
        "upsample_bilinear",
        expected,
        x=fed(x[0]),
        scale_factor_height=2,
        align_corners=False,
        half_pixel_centers=False,
    )


def sampling():
    x, grid = normal(2, 3, 5, 6), uniform(-1.4, 1.4, 2, 4, 3, 2)
    for mode, padding, aligned in product(
        ["bilinear", "nearest"], ["constant", "border", "reflection"], [False, True]
    ):
        # PyTorch mirrors about the outer pixels' edges unless it aligns corners.
        name = "symmetric" if padding == "reflection" and not aligned else padding
        common = {
            "x": fed(x),
            "sampling_mode": mode,
            "padding_mode": name,
            "align_corners": aligned,
            "padding_value": 0.5,
        }
        expected = (
            functional.grid_sample(
                *tensors(x - 0.5, grid), mode, padding.replace("constant", "zeros"), aligned
            )
            + 0.5
        )
        yield case(
            "resample",
            expected,
            **common,
            coordinates=fed(grid),
            coordinates_mode="normalized_minus_one_to_one",
        )
        yield case(
            "resample",
            expected,
            **common,
            coordinates=fed((grid + 1) / 2),
            coordinates_mode="normalized_zero_to_one",
        )
        if aligned:
            yield case(
                "resample",
                expected,
                **common,
                coordinates=fed((grid + 1) / 2 * [5, 4]),
                coordinates_mode="unnormalized",
            )
    halves = {
        "coordinates": fed([[[[0.5, 2.5]]]] * 2),
        "coordinates_mode": "unnormalized",
        "align_corners": False,
    }
    yield case(
        "resample",
        x[..., 3:4, 1:2],
        x=fed(x),
        **halves,
        sampling_mode="nearest",
        padding_mode="border",
        padding_value=0.0,
    )
    for matrices in (normal(2, 6), normal(1, 6)):
        grid = functional.affine_grid(
            *tensors(np.broadcast_to(matrices.reshape(-1, 2, 3), (2, 2, 3))), [2, 3, 4, 7], True
        )
        yield case(
            "affine",
            functional.grid_sample(*tensors(x), grid, align_corners=True),
            x=fed(x),
            transform_matrix=fed(matrices),
            output_height=4,
            output_width=7,
            sampling_mode="bilinear",
            padding_mode="constant",
            padding_value=0.0,
            coordinates_mode="normalized_minus_one_to_one",
            align_corners=True,
        )


def cropping():
    x, corners, images = normal(2, 3, 9, 11), np.float32([[1, 2, 6, 9], [0.5, 0, 8, 4.5]]), [1, 0]
    common = {"x": fed(x), "target_height": 3, "target_width": 4}

    def crops(mode, indices=images):
        return np.stack(
            [
                interpolated(
                    x[image],
                    positions(mode, bottom - top + 1, 3, top),
                    positions(mode, right - left + 1, 4, left),
                )
                for image, (top, left, bottom, right) in zip(indices, corners, strict=True)
            ]
        )

    for mode in SAMPLING_MODES:
        yield case(
            "crop_resize",
            crops(mode),
            **common,
            boxes=fed(corners),
            box_indices=fed(images),
            sampling_mode=mode,
        )
    centres = np.hstack([(corners[:, :2] + corners[:, 2:]) / 2, corners[:, 2:] - corners[:, :2]])
    for boxes, options in [
        (corners[:, [1, 0, 3, 2]], {"box_coordinate_mode": "CORNERS_WIDTH_FIRST"}),
        (centres, {"box_coordinate_mode": "CENTER_SIZE_HEIGHT_FIRST"}),
        (centres[:, [1, 0, 3, 2]], {"box_coordinate_mode": "CENTER_SIZE_WIDTH_FIRST"}),
        (corners / [8, 10, 8, 10], {"normalized_coordinates": True}),
        (corners * 2, {"spatial_scale": 0.5}),
    ]:
        yield case(
            "crop_resize",
            crops("ALIGN_CORNERS"),
            **common,
            boxes=fed(boxes),
            box_indices=fed(images),
            sampling_mode="ALIGN_CORNERS",
            **options,
        )
    yield case(
        "crop_resize",
        np.full((2, 3, 3, 4), 7),
        **common,
        boxes=fed(corners + 20),
        box_indices=fed(images),
        pad_value=7.0,
    )
    indexed = np.column_stack([images, corners]).reshape(2, 1, 5, 1, 1)
    yield case("crop_resize", crops("DEFAULT")[:, None], **common, roi=fed(indexed), ios=15)
    from_each = np.stack([crops("DEFAULT", [image] * 2) for image in range(2)], 1)
    yield case("crop_resize", from_each, **common, roi=fed(corners.reshape(2, 1, 4, 1, 1)), ios=15)


def overlap(first, second):
    """Intersection over union, of boxes given by centre and size."""
    lows = np.maximum(first[:2] - first[2:] / 2, second[:2] - second[2:] / 2)
    highs = np.minimum(first[:2] + first[2:] / 2, second[:2] + second[2:] / 2)
    common = (highs - lows).clip(0).prod()
    return common / (first[2:].prod() + second[2:].prod() - common)


def surviving_boxes(boxes, scores, iou_threshold, least_score, per_class):
    kept = []
    for box in np.argsort(-scores.max(1)):
        rivals = [other for other in kept if not per_class or scores[other].argmax() == scores[box].argmax()]
        if scores[box].max() >= least_score and all(
            overlap(boxes[box], boxes[other]) <= iou_threshold for other in rivals
        ):
            kept.append(box)
    return np.array(kept, int)


def suppression():
    boxes, scores = uniform(0.2, 0.6, 2, 12, 4), uniform(0, 1, 2, 12, 3)

    def expected(least_score, per_class, most):
        results = [np.zeros((2, most, 4)), np.zeros((2, most, 3)), np.full((2, most), -1), np.zeros(2)]
        for item in range(2):
            kept = surviving_boxes(boxes[item], scores[item], 0.3, least_score, per_class)[:most]
            for result, values in zip(results, [boxes[item, kept], scores[item, kept], kept], strict=False):
                result[item, : kept.size] = values
            results[3][item] = kept.size
        return results

    for per_class, most in product([False, True], [2, 10]):
        common = {"iou_threshold": 0.3, "max_boxes": most, "per_class_suppression": per_class}
        yield case(
            "non_maximum_suppression",
            expected(0.6, per_class, most),
            boxes=fed(boxes),
            scores=fed(scores),
            score_threshold=0.6,
            **common,
            ios=16,
        )
        kept_boxes, kept_scores, indices, _ = expected(0, per_class, most)
        yield case(
            "non_maximum_suppression",
            [kept_boxes.mT, kept_scores.mT, indices],
            boxes=fed(boxes.mT),
            scores=fed(scores.mT),
            **common,
        )


FAMILIES = [resizing, sampling, cropping, suppression]
