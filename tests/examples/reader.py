"""Runs an example as a reader would."""

import subprocess
import sys


def changed(text, **changes):
    for old, new in changes.values():
        assert old in text
        text = text.replace(old, new)
    return text


def python(source):
    return subprocess.check_output([sys.executable, "-c", source], text=True)


def shell(source):
    return subprocess.check_output(["sh", "-ec", source], text=True)
