"""What the robot carries. It outlasts a goal, and with a file, the node."""

import json
from pathlib import Path

from uq_perception.io.files import atomic_file
from uq_perception.robot.arm import ArmFaultError
from uq_perception.robot.grasp import Grasp
from uq_perception.robot.observations import Observation

_CURE = "empty the gripper and the tray, and call ~/empty_tray"


class Tray:
    """Each change is written down before the arm makes it, so a kill errs towards a full tray."""

    def __init__(self, file: Path | None = None) -> None:
        self.slots_used = 0
        self.in_hand: tuple[Observation, Grasp] | None = None
        self._file, self._doubt, self._is_gripper_known = file, "", False
        if file and file.exists():
            self._recall(file)

    def check(self, is_ajar: bool) -> None:
        """Raises unless it is known what the robot carries."""
        if is_ajar and not self._is_gripper_known:
            self._doubt = "the gripper is neither shut nor fully open, so it may hold something"
        if self._doubt:
            raise ArmFaultError(f"{self._doubt}; {_CURE}")
        self._is_gripper_known = True
        self.write(is_gripping=self.in_hand is not None)

    def empty(self) -> None:
        self.slots_used, self.in_hand, self._doubt, self._is_gripper_known = 0, None, "", True
        self.write(is_gripping=False)

    def write(self, is_gripping: bool) -> None:
        if self._file is None:
            return
        try:
            with atomic_file(self._file) as scratch:
                state = {"slots_used": self.slots_used, "is_gripping": is_gripping}
                scratch.write_text(json.dumps(state), "utf-8")
        except OSError as error:
            raise ArmFaultError(
                f"cannot note the tray's state in {self._file}: {error.strerror}; set ROS_HOME to "
                "a folder that can be written"
            ) from None

    def _recall(self, file: Path) -> None:
        try:
            state = json.loads(file.read_bytes())
            self.slots_used, self._is_gripper_known = int(state["slots_used"]), True
            if state["is_gripping"]:
                self._doubt = (
                    "the node was stopped during a grasp, so the gripper may hold something"
                )
        except (OSError, ValueError, KeyError, TypeError):
            self._doubt = f"{file} cannot be read, so it is not known what the tray holds"
