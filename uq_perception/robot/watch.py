"""Watches an object's place while the arm reaches for it, for as long as the camera can see it."""

import math

import cv2
import numpy as np

from uq_perception.arrays import Array
from uq_perception.flag.reasons import BLURRED
from uq_perception.robot.arm import Arm
from uq_perception.robot.gate import DecidedFrame
from uq_perception.robot.grasp import Grasp, GraspPlanner
from uq_perception.robot.grips import is_clear
from uq_perception.robot.locator import Locator
from uq_perception.robot.lookout import Lookout
from uq_perception.robot.observations import ObservedFrame
from uq_perception.robot.places import Place
from uq_perception.robot.reasons import ACCEPTED, FLAGGED_BEFORE

_SLIP = 0.025  # metres by which a frame that was taken on the move may be misplaced
_MOST_SHIFT = 0.006  # metres, of an object between two frames from one pose
_IN_THE_WAY = 0.1  # metres from a fixed camera's line of sight, for the hand
_LEFT_POSE = 0.01  # radians


class Watch:
    def __init__(
        self,
        place: Place,
        grasp: Grasp,
        lookout: Lookout,
        arm: Arm,
        locator: Locator,
        planner: GraspPlanner,
    ) -> None:
        self.has_sight = True
        self._place, self._target, self._grip = place, place.latest, grasp.grip
        self._lookout, self._arm, self._locator, self._planner = lookout, arm, locator, planner
        self._stamp, self._doubted = lookout.stamp, False

    def objects(self) -> bool:
        """Whether the frames that have come since the last call speak against the grasp."""
        if self._lookout.has_new_model:
            return True
        while self.has_sight and (decided := self._lookout.next_frame(self._stamp)):
            self._stamp = decided.frame.stamp
            joints = self._arm.log.at(self._stamp)
            assert joints is not None
            if np.abs(joints - self._lookout.pose).max() < _LEFT_POSE:
                if self._objects_at_rest(decided):
                    return True
            elif not self._is_in_sight(decided.frame, joints):
                self.has_sight = False
            elif self._objects_on_the_move(decided):
                return True
        return False

    def _objects_at_rest(self, decided: DecidedFrame) -> bool:
        """Such a frame is one more of the last look."""
        if not self._lookout.note(decided, only=self._place) or not self._place.is_cleared:
            return True
        found, before = self._place.latest, self._target
        # By its box, which is far steadier than depth is on a shiny part.
        pixel = math.hypot(*before.size[:2]) / max(before.box.diagonal, 1)
        if pixel * np.abs(found.box.corners - before.box.corners).max() > _MOST_SHIFT:
            return True
        return not is_clear(self._grip, found, self._lookout.table, self._planner.settings)

    def _objects_on_the_move(self, decided: DecidedFrame) -> bool:
        """One such frame may be spoilt by the motion itself, so it takes two in a row."""
        is_confirmed = any(
            verdict == BLURRED
            or (verdict in (ACCEPTED, FLAGGED_BEFORE) and found.label == self._target.label)
            for found, verdict in zip(decided.frame.objects, decided.verdicts, strict=True)
            if found.distance_to(self._target) < _SLIP
        )
        was_doubted, self._doubted = self._doubted, not is_confirmed
        return was_doubted and self._doubted

    def _is_in_sight(self, frame: ObservedFrame, joints: Array) -> bool:
        assert frame.overview and frame.camera is not None
        eye, base = frame.camera[:3, 3], self._target.base
        depth = eye[2] - base[0, 2]
        if depth < self._target.size[2] + _SLIP:
            return False
        behind_top = eye + (base - eye) * depth / (depth - self._target.size[2])
        view = frame.overview.view[:, :2].astype(np.float32)
        margins = [
            cv2.pointPolygonTest(view, (x, y), True)
            for x, y, _ in np.vstack([base, behind_top]).tolist()
        ]
        return min(margins) > _SLIP and not self._is_hidden_from(eye, joints)

    def _is_hidden_from(self, eye: Array, joints: Array) -> bool:
        """The hand does not hide anything from a camera that it carries."""
        if self._locator.mount is not None:
            return False
        sight = (eye - self._target.position) / np.linalg.norm(eye - self._target.position)
        hand = np.array(
            [self._planner.fingertips(joints), self._arm.kinematics.forward(joints)[:3, 3]]
        )
        return bool(np.linalg.norm(np.cross(hand - eye, sight), axis=1).min() < _IN_THE_WAY)
