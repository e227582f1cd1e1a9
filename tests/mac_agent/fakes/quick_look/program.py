"""qlmanage. It draws the same page for every file, and notes what it was asked."""

import json
import struct
import sys
import zlib
from pathlib import Path


def png(width, height, colour):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    rows = b"".join(b"\0" + b"".join(bytes(colour(x, y)) for x in range(width)) for y in range(height))
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


if __name__ == "__main__":
    record, *arguments, file = sys.argv[1:]
    with open(record, "a") as asked:
        print(json.dumps([arguments[0], Path(file).name]), file=asked)
    if arguments != ["-p"]:
        assert (arguments[:2], arguments[3]) == (["-t", "-s"], "-o")
        page = png(112, 150, lambda x, y: [200 if 14 < x < 98 and 18 < y < 120 and y % 9 < 2 else 255] * 3 + [255])
        Path(arguments[4], f"{Path(file).name}.png").write_bytes(page)
