"""Names for array types. Shapes are given in docstrings."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Image = NDArray[Any]  # height x width x 3, uint8, RGB
Rng = np.random.Generator
