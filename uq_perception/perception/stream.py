"""Perception of consecutive frames: adds ids, reuse of unchanged objects, and what drifts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.flag.drift import DriftMonitor
from uq_perception.flag.measures import Measures
from uq_perception.flag.passes import PassOutputs
from uq_perception.flag.scores import Scores
from uq_perception.flag.size import ScaleMonitor, camera_name
from uq_perception.geometry.agreement import TableReading
from uq_perception.geometry.box import Box
from uq_perception.perception.certificate import doubts_about_frames
from uq_perception.perception.detection import Detection
from uq_perception.perception.pipeline import Perception, with_given_boxes
from uq_perception.perception.resting_finder import RestingFinder
from uq_perception.perception.scale import scale_of
from uq_perception.perception.tracking import Track, Tracker, to_score


class Stream:
    def __init__(self, perception: Perception, tracker: Tracker | None = None) -> None:
        """Given an earlier stream's tracker, it inherits nothing, and repeats none of its ids."""
        self.perception = perception
        self.tracker = tracker or Tracker()
        self.tracker.clear()
        self.drift = DriftMonitor(perception.scorer.thresholds.familiar_novelty)
        self.scale = ScaleMonitor()
        self.newcomers: list[Detection] = []  # of the last frame: objects not seen before
        self.scale_problem = ""  # why the last frame's sizes could not be trusted
        no_frame = ["no frame has come yet"] * bool(perception.bundle.manifest.conditions.cameras)
        self.certificate_doubts = perception.certificate_doubts + no_frame
        self._finder = RestingFinder()
        self._last: tuple[object, Scores] | None = None  # what was scored, and the result

    def process(
        self, image: Image, reading: TableReading, reuse: bool, given: Sequence[Box] | None = None
    ) -> list[Detection]:
        find, camera_moves = partial(self.perception.find, image, reading, given), False
        if reuse and given is None and self.perception.settings.finder == "learned":
            boxes = self._finder.boxes(image, find)
            if camera_moves := bool(self._finder.step.any()):
                self.tracker.follow(self._finder.step)
        else:
            boxes, self._finder = find(), RestingFinder()
        tracks = self.tracker.update(image, boxes)
        for track in tracks:
            track.reuses += 1
        self._renew(to_score(tracks, image, camera_moves) if reuse else tracks, image)
        self.scale_problem = self._frame_problem(image, reading)
        looks = [track.look for track in tracks if track.look]
        score = partial(self._scores, tracks, image)
        found = self.perception.assess(image, boxes, reading, score, looks)
        self.scale_problem = self.scale_problem or (self.perception.suspect if found else "")
        found = with_given_boxes(found, given)
        detections = [
            replace(d, id=track.id, arrival=track.arrival, scored_at=track.scored_at)
            for d, track in zip(found, tracks, strict=True)
        ]
        self.newcomers = [d for d, track in zip(detections, tracks, strict=True) if track.is_new]
        self.drift.observe(one.novelty for one in self.newcomers if one.passes_used)
        for detection, track in zip(detections, tracks, strict=True):
            track.note_flag(detection.uncertain)
        self.certificate_doubts = self.perception.certificate_doubts + doubts_about_frames(
            self.perception.bundle.manifest,
            cameras={camera_name(*image.shape[1::-1])},
            has_depth=reading.has_depth,
            scale_is_doubted=bool(self.scale_problem),
            has_drifted=self.drift.drifted,
        )
        return detections

    def _renew(self, tracks: Sequence[Track], image: Image) -> None:
        looks = self.perception.look(image, [track.box for track in tracks])
        for track, look in zip(tracks, looks, strict=True):
            track.renew(image, look, self.tracker.stamp_ns)

    def _frame_problem(self, image: Image, reading: TableReading) -> str:
        if self.perception.settings.finder == "whole-frame":
            return ""
        return scale_of(image, reading, self.perception.bundle.manifest).problem

    def _scores(
        self, seen: Sequence[Track], image: Image, scored: Array, crops: Array, measures: Measures
    ) -> Scores:
        """An unchanged object keeps its passes and its size, and so its very scores."""
        scorer, tracks = self.perception.scorer, [seen[row] for row in scored]
        for row, (track, size) in enumerate(zip(tracks, measures.diagonal.tolist(), strict=True)):
            if track.passes and not track.has_size(size):
                self._renew([track], image)  # or its old crop would be scored as new
                assert track.look
                crops[row] = track.look.crop
            if not track.passes:
                track.size = size
        doubt = np.where(measures.assumed_scale, self.scale.error, 0.0)
        sizes = np.array([track.size for track in tracks])

        def gather(rows: Array, passes: Array) -> PassOutputs:
            stage = int(passes[0])
            fresh = [row for row in rows if stage not in tracks[row].passes]
            outputs = scorer.runner.run(crops[fresh], passes)
            for index, row in enumerate(fresh):
                tracks[row].passes[stage] = outputs[np.array([index])]
            return PassOutputs.joined([tracks[row].passes[stage] for row in rows])

        in_frames = (measures.frame_widths * sizes / measures.diagonal).round(6)
        measures = replace(measures, diagonal=sizes, frame_widths=in_frames, scale_error=doubt)
        evidence = list(tracks), [column.tobytes() for column in vars(measures).values()]
        if self._last and self._last[0] == evidence and all(track.passes for track in tracks):
            scores = self._last[1]
        else:
            self._last = None  # in case the engine fails half way
            scores = scorer.scores_from(gather, measures)
            self._last = evidence, scores
        self.scale.observe(scores.scale_offset[[track.is_new for track in tracks]].tolist())
        if error := max(scores.scale_error, key=abs):
            larger = "larger" if error > 0 else "smaller"
            self.scale_problem = f"objects look {larger} than at calibration"
        return scores
