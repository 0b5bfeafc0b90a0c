"""A FUSE daemon that shows the folder BACKING at POINT, and runs a shell line before each answer.

usage: mirror.py BACKING POINT LINE
The line gets the request's opcode and name as $1 and $2. POINT.ready appears once it is mounted.
"""
import ctypes, errno, os, signal, struct, subprocess, sys

backing, point, line = sys.argv[1:]
# Its death ends the mount, so that a deadlock fails the test and leaves nothing behind.
signal.alarm(180)
device = os.open("/dev/fuse", os.O_RDWR)
options = f"fd={device},rootmode=40000,user_id=0,group_id=0".encode()
if ctypes.CDLL(None).mount(b"mirror", point.encode(), b"fuse", 0, options) != 0:
    sys.exit("cannot mount")
paths = {1: backing}


def attributes(path):
    s = os.lstat(path)
    times = [divmod(t, 10**9) for t in (s.st_atime_ns, s.st_mtime_ns, s.st_ctime_ns)]
    return struct.pack("6Q10I", s.st_ino, s.st_size, s.st_blocks, *[t[0] for t in times], *[t[1] for t in times],
                       s.st_mode, s.st_nlink, 0, 0, 0, 4096, 0)


def entry(path):
    # Nothing is cached, so every look at the mount comes here.
    known = attributes(path)
    node = next((n for n, p in paths.items() if p == path), len(paths) + 1)
    paths[node] = path
    return struct.pack("4Q2I", node, 0, 0, 0, 0, 0) + known


def below(path, name):
    return os.path.join(path, name.split(b"\0")[0].decode())


def opened(path):
    return struct.pack("Q2I", os.open(path, os.O_RDWR | os.O_CREAT, 0o600), 0, 0)


def listing(path, body):
    _, offset, size = struct.unpack_from("2QI", body)
    reply = b""
    for at, name in list(enumerate(sorted(os.listdir(os.fsencode(path))), 1))[offset:]:
        s = os.lstat(below(path, name))
        item = struct.pack("2Q2I", s.st_ino, at, len(name), s.st_mode >> 12) + name + bytes(-len(name) % 8)
        if len(reply + item) > size:
            break
        reply += item
    return reply


def set_size(path, body):
    valid, _, _, size = struct.unpack_from("2I2Q", body)
    if valid & 8:
        os.truncate(path, size)
    return bytes(16) + attributes(path)


def read(_, body):
    fd, offset, size = struct.unpack_from("2QI", body)
    return os.pread(fd, size, offset)


def write(_, body):
    fd, offset, size = struct.unpack_from("2QI", body)
    return struct.pack("2I", os.pwrite(fd, body[40:40 + size], offset), 0)


LOOKUP, FORGET, INIT, INTERRUPT, BATCH_FORGET = 1, 2, 26, 36, 42
answers = {
    LOOKUP: lambda path, body: entry(below(path, body)),
    3: lambda path, _: bytes(16) + attributes(path),  # getattr
    4: set_size,
    9: lambda path, body: os.mkdir(below(path, body[8:]), 0o700) or entry(below(path, body[8:])),
    10: lambda path, body: os.unlink(below(path, body)) or b"",
    14: lambda path, _: opened(path),
    15: read,
    16: write,
    17: lambda *_: struct.pack("5Q4I24x", *[1 << 30] * 5, 4096, 255, 4096, 0),  # statfs
    18: lambda _, body: os.close(struct.unpack_from("Q", body)[0]) or b"",  # release
    INIT: lambda *_: struct.pack("4I2HI40x", 7, 31, 0, 0, 1, 1, 1 << 16),
    27: lambda *_: bytes(16),  # opendir
    28: listing,
    29: lambda *_: b"",  # releasedir
    35: lambda path, body: (lambda handle: entry(below(path, body[16:])) + handle)(opened(below(path, body[16:]))),  # create
}

while True:
    try:
        request = os.read(device, 1 << 20)
    except OSError as fault:
        if fault.errno == errno.ENODEV:
            break
        continue
    _, kind, unique, node = struct.unpack_from("2I2Q", request)
    body, status, reply = request[40:], 0, b""
    if kind in (FORGET, INTERRUPT, BATCH_FORGET):
        continue
    if kind == INIT:
        open(point + ".ready", "w").close()
    elif line:
        subprocess.run(["/bin/sh", "-c", line, "-", str(kind), below("", body) if kind == LOOKUP else ""], check=True)
    try:
        if kind not in answers:
            raise OSError(errno.ENOSYS, "")
        reply = answers[kind](paths.get(node), body)
    except OSError as fault:
        status = -fault.errno
    try:
        os.write(device, struct.pack("IiQ", 16 + len(reply), status, unique) + reply)
    except FileNotFoundError:
        pass  # The caller has gone.
