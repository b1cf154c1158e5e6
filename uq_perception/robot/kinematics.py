"""What the pick sequence needs to know of an arm. Another arm is one module with these names."""

from typing import Protocol

from uq_perception.arrays import Array


class Kinematics(Protocol):
    """Positions are in the frame of the arm's base: x ahead, z up, in metres."""

    ARM_JOINTS: tuple[str, ...]
    FINGER_JOINTS: tuple[str, ...]

    def clipped(self, joints: Array) -> Array:
        """The nearest joint positions that the driver takes."""

    def forward(self, joints: Array) -> Array:
        """4 x 4: the last link, whose z runs out through the gripper and whose y closes it."""

    def inverse(
        self, position: Array, yaw: float, gripper_offset: float, max_tilt: float
    ) -> Array | None:
        """Joints for a grasp from above, across a line of heading `yaw`."""

    def raised(self, joints: Array, height: float, gripper_offset: float) -> Array | None:
        """Joints that lift a gripper that points down straight up, without turning it."""

    def bearing_of(self, position: Array) -> float: ...

    def facing(self, joints: Array, bearing: float) -> Array:
        """The same pose, turned about the base as far towards `bearing` as it goes."""

    def aimed(self, joints: Array, mount: Array, spot: Array) -> Array:
        """A pose near `joints`, from which a camera at `mount` in the last link faces `spot`."""

    def varied(self, joints: Array) -> list[Array]:
        """Poses near `joints`, to be aimed at one spot from other sides. The best come first."""

    def tucked(self, joints: Array, carry_pose: Array) -> Array:
        """`carry_pose`, facing as `joints` does and with the gripper turned as there."""
