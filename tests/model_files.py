"""Taking the sections of a stored model apart, as docs/file-formats.md describes them."""

import struct
import zlib

HEADER_SIZE = 20


def sections(file):
    """Each payload by its tag."""
    found, place = {}, HEADER_SIZE
    while place < len(file) - 4:
        tag, length = struct.unpack_from("<4sQ", file, place)
        place += 12 + length
        found[tag.decode()] = file[place - length : place]
    return found


def without(file, *tags):
    """A sound file that lacks these sections."""
    kept = {tag: payload for tag, payload in sections(file).items() if tag not in tags}
    body = b"".join(struct.pack("<4sQ", tag.encode(), len(own)) + own for tag, own in kept.items())
    whole = file[:12] + struct.pack("<Q", HEADER_SIZE + len(body) + 4) + body
    return whole + struct.pack("<I", zlib.crc32(whole))
