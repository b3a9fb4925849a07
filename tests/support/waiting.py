import time


def eventually(check, pause=0.002, seconds=30):
    """Poll `check` until it returns a true value. The limit only stops a broken test hanging."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return result
