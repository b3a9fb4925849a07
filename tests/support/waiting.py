import time


def eventually(check, pause=0.002):
    """The first true result. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + 30
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return result
