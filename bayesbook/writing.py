"""Write files so that a full disk, or a run that is killed, leaves none of them cut off."""

import os
from pathlib import Path


def write_whole(path: Path, content: bytes, *, durable: bool = False) -> None:
    """Replace a file in one step. A `durable` one has reached the disk by then."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with draft.open("wb") as stream:
            stream.write(content)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(path)
    except BaseException as error:
        draft.unlink(missing_ok=True)
        if isinstance(error, OSError):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


def write_all(files: dict[Path, bytes]) -> None:
    """Write new files that are of use only together: all of them, or none."""
    try:
        for path, content in files.items():
            write_whole(path, content, durable=True)
    except BaseException:
        for path in files:
            path.unlink(missing_ok=True)
        raise
