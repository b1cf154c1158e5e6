"""What is known of an object without the network: its size, and how well it can be seen."""

from dataclasses import dataclass

import numpy as np

from uq_perception.arrays import Array, Rows


@dataclass(frozen=True)
class Measures(Rows):
    frame: Array  # the same number for the objects of one image
    diagonal: Array  # in millimetres if measured, in frame widths if assumed; else NaN
    frame_widths: (
        Array  # the diagonal so, where it is measured and a camera of the bundle's took it
    )
    assumed_scale: Array  # true where only an unmoved camera makes `diagonal` right
    scale_error: Array  # by how much that assumption seems wrong, in log size; 0 if it does not
    dimensions: Array  # objects x 3, in metres, from depth: NaN with none, 0 where it has failed
    level_within: Array  # metres, if depth finds it level with the table to within that; or NaN
    cut_off: Array
    is_outside: Array  # the region in which objects may be accepted
    glare: Array  # the share of its middle that is blown out
    blur: Array  # the width of its edges, in hundredths of the frame; NaN for a whole frame
    camera: Array  # which of the bundle's cameras took it; -1 for none of them

    @classmethod
    def unknown(cls, count: int) -> "Measures":
        """For objects of which there is only a crop."""
        return cls(
            frame=np.arange(count),
            diagonal=np.full(count, np.nan),
            frame_widths=np.full(count, np.nan),
            assumed_scale=np.zeros(count, bool),
            scale_error=np.zeros(count),
            dimensions=np.full((count, 3), np.nan),
            level_within=np.full(count, np.nan),
            cut_off=np.zeros(count, bool),
            is_outside=np.zeros(count, bool),
            glare=np.zeros(count),
            blur=np.full(count, np.nan),
            camera=np.full(count, -1),
        )
