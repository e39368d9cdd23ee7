"""The files of a folder and of a zip, seen the same way. Nothing is unpacked to disk."""

import io
import lzma
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

from bot.importers import limits
from bot.importers.source import Unreadable
from memory.errors import BadInputError

# zipfile raises RuntimeError for a password or an unknown packing method, and ValueError for a bad offset.
_READ_ERRORS = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


class BadFileError(BadInputError):
    """Refuses an import of this file alone. Among other files it is reported, and they carry on."""

    def __init__(self, place: PurePath | str, problem: str) -> None:
        super().__init__(f"{place}: {problem}")
        self.unreadable = Unreadable(str(place), problem)


@dataclass(frozen=True, slots=True)
class File:
    path: PurePath  # a zip counts as a folder, as in export.zip/general/2024-03-05.json
    size: int
    modified: float  # seconds since 1970; a zip's files have the zip's own time
    opener: Callable[[], IO[bytes]]

    @classmethod
    def on_disk(cls, path: Path) -> "File":
        with _naming_errors(path):
            status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # a pipe cannot be read twice, to recognise it and to import it
            raise BadFileError(path, "not an ordinary file; save its contents to one first")
        return cls(path, status.st_size, status.st_mtime, lambda: path.open("rb"))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _naming_errors(self.path), self.opener() as stream:
            yield stream

    @contextmanager
    def open_text(self, errors: str = "strict") -> Iterator[IO[str]]:
        self.refuse_above(limits.MAX_FILE_BYTES, "one file")
        with self.open() as stream, io.TextIOWrapper(stream, "utf-8-sig", errors) as text:
            yield text

    def head(self) -> str:
        """Enough of the beginning to recognise the format by."""
        with self.open() as stream:
            return stream.read(limits.HEAD_BYTES).decode("utf-8-sig", errors="replace")

    def refuse_above(self, limit: int, what: str) -> None:
        if self.size > limit:
            raise BadFileError(self.path, f"larger than {limits.spell_size(limit)}, the limit for {what}")


def is_zip(head: str) -> bool:
    return head.startswith(("PK\x03\x04", "PK\x05\x06"))


def is_folder_on_disk(path: Path) -> bool:
    with _naming_errors(path):
        return path.is_dir()


def files_beside(file: File) -> list[File]:
    """As many of the other files in its folder as can be listed."""
    files = []
    with suppress(OSError, BadFileError):
        for path in Path(file.path.parent).iterdir():
            if path != file.path and not _is_clutter(path.name) and path.is_file():
                files.append(File.on_disk(path))
    return files


def files_in_folder(folder: Path) -> list[File]:
    """Links to other folders are not followed."""
    files: list[File] = []
    with _naming_errors(folder):
        for parent, subfolders, names in os.walk(folder, onerror=_raise):
            subfolders[:] = sorted(name for name in subfolders if not _is_clutter(name))
            paths = [Path(parent, name) for name in sorted(names) if not _is_clutter(name)]
            files += [File.on_disk(path) for path in paths if path.is_file()]
            _refuse_sprawl(folder, len(files), len(Path(parent).relative_to(folder).parts))
    return files


def files_in_zip(file: File) -> list[File]:
    """The zip stays open for as long as any of its files is referred to."""
    with _naming_errors(file.path):
        archive = zipfile.ZipFile(file.path if isinstance(file.path, Path) else file.opener())
    members = archive.infolist()
    _refuse_swelling(file, sum(member.file_size for member in members))
    files = []
    for member in members:
        name = _member_name(member)
        parts = [part for part in PurePosixPath(name).parts if part.strip("/")]
        _refuse_sprawl(file.path, len(members), len(parts) - 1)
        if parts and not name.endswith("/") and not any(map(_is_clutter, parts)):
            path = PurePath(file.path, *parts)
            files.append(File(path, member.file_size, file.modified, partial(archive.open, member)))
    return sorted(files, key=lambda packed: packed.path)


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename.replace("\\", "/")
    try:
        # Slack and macOS write UTF-8 names without the flag that says so, and zipfile then assumes CP437.
        return name.encode("cp437").decode()
    except UnicodeError:
        return name


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def _refuse_sprawl(place: PurePath, file_count: int, depth: int) -> None:
    if file_count > limits.MAX_FILES:
        raise BadFileError(place, f"holds more than {limits.MAX_FILES:,} files, the limit")
    if depth > limits.MAX_FOLDER_DEPTH:
        raise BadFileError(place, f"has folders more than {limits.MAX_FOLDER_DEPTH} deep, the limit")


def _refuse_swelling(file: File, unpacked: int) -> None:
    # zipfile never reads past the sizes that a zip declares, so they can be relied on.
    plausible = max(limits.SMALL_UNPACKED_BYTES, file.size * limits.MAX_PACKING_RATIO)
    limit = min(limits.MAX_UNPACKED_BYTES, plausible)
    if unpacked > limit:
        size, most = limits.spell_size(unpacked), limits.spell_size(limit)
        raise BadFileError(file.path, f"unpacks to {size}; the limit for a zip of its size is {most}")


def _raise(error: OSError) -> None:
    raise error


@contextmanager
def _naming_errors(path: PurePath) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise BadFileError(path, "not UTF-8 text; save it as UTF-8") from error
    except _READ_ERRORS as error:
        if isinstance(error, OSError) and error.strerror:
            raise BadFileError(error.filename or path, error.strerror.lower()) from error
        if "encrypted" in str(error):
            raise BadFileError(path, "protected by a password; unpack the zip first") from error
        raise BadFileError(path, "damaged or cut short") from error
