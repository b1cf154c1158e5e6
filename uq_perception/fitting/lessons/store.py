"""What people have taught, kept as class folders that any command can read.

The page, `teach`, `show` and `capture` all write through this, under the folder's lock.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from uq_perception.errors import FrameError, UQError, counted, listed
from uq_perception.fitting.lessons.content import BASE, CHOICES, Base, Choices, Content, Scanner
from uq_perception.fitting.lessons.draft import Draft, Photo
from uq_perception.fitting.lessons.frames import frame_name
from uq_perception.fitting.lessons.index import INDEX, Given, Index
from uq_perception.fitting.lessons.journal import HISTORY, Journal, Move
from uq_perception.fitting.lessons.migrate import migrate
from uq_perception.io.datasets.class_folders import (
    FINDER_FOLDER,
    FRAMES_FOLDER,
    UNSORTED_FOLDER,
    check_not_too_high,
    is_reserved,
)
from uq_perception.io.datasets.dataset import REFUSED, SPLIT_NAMES, TABLE, label_for
from uq_perception.io.datasets.loading import holds_scenes
from uq_perception.io.files import atomic_file
from uq_perception.io.images import IMAGE_SUFFIXES, list_files, read_image
from uq_perception.io.text import validated
from uq_perception.model.store import is_bundle
from uq_perception.perception.object_notes import read_note

MAX_NAME = 60  # characters
BUNDLE = ".bundle"
_REVIEWED = ".reviewed"  # an empty file for each flagged crop that has left the queue
_SPLITS = {alias for aliases in SPLIT_NAMES.values() for alias in aliases}


class MissingLessonsError(UQError):
    """`forget_missing` is the cure, unless they can be put back."""


def class_name(given: str) -> str:
    """As a person has typed it."""
    name = label_for(" ".join(given.split()))
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise UQError(f"a name needs 1 to {MAX_NAME} printable characters")
    if "\\" in name or name.startswith((".", "/")):
        raise UQError("a name cannot hold \\, or begin with a dot or a slash")
    if is_reserved(name):
        raise UQError(f"'{name}' has a meaning of its own in a dataset; choose another name")
    return name


def spoken(name: str) -> str:
    return {REFUSED: "“never grasp”", TABLE: "bare table"}.get(name, name)


def holds_lessons(folder: Path) -> bool:
    """As against mere class folders."""
    return any((folder / name).exists() for name in (INDEX, HISTORY, CHOICES, f".{CHOICES}"))


class Lessons:
    """Each method that changes something returns what it did, in words."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder = folder.expanduser().resolve()
        has_splits = any(list(folder.glob(f"{split}/*/")) for split in _SPLITS)
        if folder.is_file() or holds_scenes(folder) or has_splits or is_bundle(folder):
            raise UQError(f"{folder} holds something other than lessons; choose another folder")
        for inner in folder.glob("[!.]*/"):
            check_not_too_high(inner, list_files(inner, quietly=True))
        self._journal, self._scanner = Journal(folder, self._note_moves), Scanner(folder)
        self._given = Given(folder=str(folder))  # beside what is on disk, which may be read-only

    def content(self) -> Content:
        with self._journal.locked():
            if not (self.folder / INDEX).exists():
                migrate(self.folder, (CHOICES, BASE))
            content = self._scanner.scan()
            try:
                index, lacking = Index.of(self.folder), self._lacking(content)
            except UQError as error:
                return content._replace(faults=(str(error), *content.faults))
            if faults := [f"{self.folder / name} is missing or damaged" for name in lacking]:
                return content._replace(faults=(*faults, *content.faults))
            if not content.faults and (index or not content.is_empty):
                with suppress(OSError):  # then only a node's own record guards it
                    self._index(content, index)
            return content

    def whole_content(self) -> Content:
        content = self.content()
        if content.faults:
            cause = listed(content.faults, 2) if self.folder.is_dir() else "that folder is gone"
            raise self.damaged(cause)
        return content

    def damaged(self, cause: str) -> "MissingLessonsError":
        return MissingLessonsError(
            f"some lessons in {self.folder} are missing: {cause}; put them back, or give them up "
            f"on the page or with `uq-perception teach --lessons {self.folder} --forget-missing`"
        )

    def note_as_given(self, content: Content) -> None:
        """A node is about to run these. From now on, a folder that lacks their bans is refused."""
        bans = {self._name_of(path): digest for path, digest in content.bans.items()}
        had_index = (self.folder / INDEX).exists()
        self._given = Given(folder=str(self.folder), bans=bans, had_index=had_index)
        with suppress(OSError):
            if Given.of(self.folder) != self._given:
                self._given.save()

    def photos(self) -> list[Photo]:
        return list(self.content().photos)

    def chosen(self, ids: Sequence[str]) -> list[Photo]:
        by_id = {photo.id: photo for photo in self.photos()}
        if not by_id.keys() >= set(ids):
            raise UQError("that photo has been moved or removed meanwhile")
        return [by_id[one] for one in dict.fromkeys(ids)]

    def reviewed(self) -> set[str]:
        return {path.name for path in (self.folder / _REVIEWED).glob("*")}

    @property
    def latest_change(self) -> tuple[int, str] | None:
        """The number and description of the change that `undo` takes back."""
        with self._journal.locked():
            return self._journal.latest

    def build_on(self, base: Base) -> None:
        self.whole_content()
        with self._journal.locked(to_write=True):
            if self.gives_way_to(base):
                with atomic_file(self.folder / BASE) as scratch:
                    scratch.write_text(base.model_dump_json(), "utf-8")

    def gives_way_to(self, base: Base) -> bool:
        noted = self.content().base
        return noted is None or (noted != base and (base.is_chosen or not noted.is_chosen))

    def propose(self, pictures: Sequence[bytes]) -> None:
        """For review on the page. They are no lessons until a person has named them."""
        with self.change(f"saving {counted(len(pictures), 'crop')} for review") as change:
            for picture in pictures:
                change.write(change.free_name(UNSORTED_FOLDER, ".png"), picture)

    def dismiss(self, crops: Sequence[str]) -> str:
        with self.change(f"dismissing {counted(len(crops), 'crop')}") as change:
            self.review(change, crops)
        return change.said

    def rename(self, ids: Sequence[str], name: str) -> str:
        """Into another class, which need not be new. This lifts the ban of a photo that has one."""
        name = class_name(name)
        with self.change(f"renaming {counted(len(ids), 'photo')} to {spoken(name)}") as change:
            for photo in self.chosen(ids):
                change.move(photo, name)
        return change.said

    def remove(self, ids: Sequence[str]) -> str:
        with self.change(f"removing {counted(len(ids), 'photo')}") as change:
            self.take_out(change, self.chosen(ids))
        return change.said

    def set_dropped(self, names: Sequence[str], is_dropped: bool) -> str:
        """Classes of the base bundle. The user's own photos of them stay."""
        what = f"{'dropping' if is_dropped else 'bringing back'} {listed(map(spoken, names), 3)}"
        with self.change(what) as change:
            others = set(self.content().choices.dropped) - set(names)
            self.choose(change, dropped=sorted(others.union(names if is_dropped else ())))
        return change.said

    def set_caution(self, caution: str) -> str:
        with self.change(f"setting caution to {caution}") as change:
            count = self.content().choices.cautions_chosen + 1
            self.choose(change, caution=caution, cautions_chosen=count)
        return change.said

    def set_region(self, region: Sequence[float]) -> str:
        with self.change("drawing the region" if region else "clearing the region") as change:
            self.choose(change, region=region)
        return change.said

    def set_finder(self, files: Mapping[str, bytes]) -> str:
        with self.change("tuning the finder") as change:
            self.replace_finder(change, files)
        return change.said

    def undo(self, number: int) -> str:
        self.whole_content()
        with self._journal.locked(to_write=True):
            return f"Undone: {self._journal.undo(number)}."

    def forget_missing(self) -> str:
        """Lifts the bans that are gone, and sets aside whatever cannot be read."""
        with self._journal.locked(to_write=True):
            with suppress(UQError):
                Index.of(self.folder)
                return self._forget_missing()
            (self.folder / INDEX).unlink(missing_ok=True)
            return self._forget_missing()

    @contextmanager
    def change(self, description: str) -> Iterator[Draft]:
        """Nothing is added to lessons that are not whole, or the loss would go unnoticed."""
        self.whole_content()
        with self._change(description) as change:
            yield change

    def take_out(
        self, change: Draft, photos: Collection[Photo], kept: Collection[str] = ()
    ) -> None:
        """With the frames that no other lesson needs, nor any that are `kept`, by their names."""
        for photo in photos:
            change.remove(photo.path)
        needed = (
            {_frame_of(photo) for photo in self.photos() if photo not in photos}
            if photos
            else set()
        )
        for name in {_frame_of(photo) for photo in photos} - needed - {*kept, ""}:
            for path in (self.folder / FRAMES_FOLDER).glob(f"{name}.*"):
                change.remove(path)

    def choose(self, change: Draft, **news: object) -> None:
        earlier = self.content().choices
        if (choices := validated(Choices, earlier.model_dump() | news, "a choice")) != earlier:
            change.replace(self.folder / CHOICES, choices.model_dump_json().encode())

    def replace_finder(self, change: Draft, files: Mapping[str, bytes]) -> None:
        for path in self.content().finder:
            change.remove(path)
        for name, content in files.items():
            change.write(self.folder / FINDER_FOLDER / name, content)

    def review(self, change: Draft, crops: Sequence[str]) -> None:
        if self.reviewed().intersection(crops):
            raise UQError("that crop has left the queue meanwhile")
        for crop in crops:
            change.write(self.folder / _REVIEWED / crop, b"")

    @contextmanager
    def _change(self, description: str) -> Iterator[Draft]:
        with self._journal.locked(to_write=True):
            change = Draft(self.folder, self._journal.spare_folder(), description)
            try:
                yield change
                folders = (path.parent.resolve() for move in change.moves for path in move)
                if not all(path.is_relative_to(self.folder) for path in folders):
                    raise UQError(f"a link leads out of {self.folder}; put the photos there")
                if change.moves:
                    self._journal.change(change.spare, description, change.moves)
            finally:
                self._journal.discard(change.spare)

    def _forget_missing(self) -> str:
        content = self._scanner.scan()
        lacking = {k: v for k, v in self._lacking(content).items() if k != INDEX}
        damaged = [path for path in self._files() if _is_damaged(path, content)]
        if any(name.startswith(FINDER_FOLDER) for name in lacking):
            damaged += content.finder
        with self._change("giving up what is missing") as change:
            for path in dict.fromkeys(damaged):
                change.remove(path)
        (Index.of(self.folder) or Index()).without(lacking).save(self.folder)
        self.whole_content()
        names = sorted({*lacking, *map(self._name_of, damaged)})
        return f"Given up: {listed(names)}." if names else "No ban was missing."

    def _files(self) -> list[Path]:
        entries = [path for path in self.folder.glob("[!.]*") if path.name != UNSORTED_FOLDER]
        inner = (list_files(path, quietly=True) for path in entries if path.is_dir())
        return [*entries, *(path for some in inner for path in some)]

    def _guarded(self, content: Content) -> dict[str, str]:
        files = {self._name_of(path): x for path, x in (content.bans | content.finder).items()}
        return files | {name: "" for name in (CHOICES, BASE) if (self.folder / name).exists()}

    def _lacking(self, content: Content) -> dict[str, str]:
        index, given = Index.of(self.folder), Given.of(self.folder)
        lacking = (index or Index()).lacking(self._guarded(content), self._given.bans | given.bans)
        is_lost = not index and (given.had_index or self._given.had_index)
        return lacking | ({INDEX: ""} if is_lost else {})

    def _index(self, content: Content, index: Index | None) -> None:
        """A ban that is still being copied in must not be listed by its first half."""
        known = index.needed if index else {}
        files = {
            name: digest
            for name, digest in self._guarded(content).items()
            if name in known or _can_be_read(self.folder / name)
        }
        if (newer := (index or Index()).with_files(files)) != index:
            newer.save(self.folder)

    def _note_moves(self, moves: Sequence[Move]) -> None:
        """The journal has made them. Only so does a file leave the index."""
        with suppress(UQError):  # a damaged index stays so, and stops all grants
            index, content = Index.of(self.folder), self._scanner.scan()
            if index:
                sources = (source.as_posix() for source, _ in moves)
                gone = {name: index.needed[name] for name in sources if name in index.needed}
                index.without(gone).with_files(self._guarded(content)).save(self.folder)
            elif not Given.of(self.folder).had_index:
                self._index(content, None)

    def _name_of(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()


def _frame_of(photo: Photo) -> str:
    with suppress(FrameError):
        if photo.path.suffix == ".png" and (note := read_note(photo.path)) and note.photo:
            return frame_name(note.photo)
    return ""


def _can_be_read(path: Path) -> bool:
    with suppress(FrameError):
        return path.suffix.lower() not in IMAGE_SUFFIXES or bool(read_image(path).size)
    return False


def _is_damaged(path: Path, content: Content) -> bool:
    is_named = any(
        fault.startswith((f"{path} ", f"{path}:", f"{path},")) for fault in content.faults
    )
    return is_named or (path.is_file() and not _can_be_read(path))
