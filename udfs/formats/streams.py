"""Compression and archives."""

import bz2
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, cast

import pyarrow as pa
from isal import igzip, isal_zlib

from tenor.schemas.errors import InputError

HEAD_BYTES = 1 << 20

_CODECS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": igzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}
_DAMAGE: tuple[Any, ...] = (
    EOFError,
    OSError,
    zlib.error,
    isal_zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
)


class _Rejoined(io.RawIOBase):
    """A stream with its first bytes put back."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def peek(stream: IO[bytes], size: int = HEAD_BYTES) -> tuple[bytes, IO[bytes]]:
    """A stream's first bytes, and a stream that still has them."""
    head = stream.read(size)
    return head, io.BufferedReader(_Rejoined(head, stream), HEAD_BYTES)


def decompressed(stream: IO[bytes]) -> IO[bytes]:
    head, stream = peek(stream, 16)
    for magic, codec in _CODECS.items():
        if re.match(magic, head):
            return cast(IO[bytes], codec(stream))
    return stream


def members(file: IO[bytes]) -> Iterator[tuple[str | None, IO[bytes]]]:
    """Each file in a tar or zip archive with its name; for any other file, None and the file itself.

    `file` must be seekable. All streams come decompressed, and each lasts until the next is asked for.
    """
    is_zip = file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
    file.seek(0)
    if is_zip:
        with zipfile.ZipFile(file) as archive:
            for entry in archive.infolist():
                if not entry.is_dir():
                    yield entry.filename, decompressed(archive.open(entry))
        return
    head, stream = peek(decompressed(file), 512)
    if head[257:263] not in (b"ustar\x00", b"ustar ") or b"\x00" not in head[:257]:
        yield None, stream
        return
    with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16) as tar:
        for member in tar:
            if member.isfile():
                yield member.name.removeprefix("./"), decompressed(cast(IO[bytes], tar.extractfile(member)))
    while stream.read(HEAD_BYTES):  # A checksum comes only at the very end.
        pass


@contextmanager
def naming_damage(name: str, line: Callable[[], int] = lambda: 0) -> Iterator[None]:
    """Turn what a cut-off or damaged stream raises into a message for the user."""
    try:
        yield
    except _DAMAGE as error:
        place = f" after line {line()}" if line() else ""
        raise InputError(
            f"{name} cannot be read{place}: {str(error).rstrip('.')}. "
            "If it is cut off or damaged, fetch or copy it again."
        ) from None
