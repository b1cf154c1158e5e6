"""What is known of an object without the network: its size, and how well it can be seen."""

from dataclasses import dataclass

import numpy as np

from uq_perception.arrays import Array, Rows


@dataclass(frozen=True)
class Measures(Rows):
    frame: Array  # the same number for the objects of one image
    diagonal: Array  # of its box, in widths of the training camera's frame; NaN with no scale
    assumed_scale: Array  # true where only an unmoved camera makes `diagonal` right
    scale_error: Array  # by how much that assumption seems wrong, in log size; 0 if it does not
    dimensions: Array  # objects x 3, in metres, from depth: NaN with none, 0 where it has failed
    cut_off: Array
    glare: Array  # the share of its middle that is blown out
    blur: Array  # the width of its edges, in hundredths of the frame; NaN for a whole frame
    camera: Array  # which of a taught bundle's cameras took it; -1 for none of them

    @classmethod
    def unknown(cls, count: int) -> "Measures":
        """For objects of which there is only a crop."""
        nothing, no, zeros = np.full(count, np.nan), np.zeros(count, bool), np.zeros(count)
        return cls(
            np.arange(count),
            nothing,
            no,
            zeros,
            np.full((count, 3), np.nan),
            no,
            zeros,
            nothing,
            np.full(count, -1),
        )
