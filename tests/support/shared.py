"""The published contract and the table of game members, which lie beside the checkout."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        reason = f"../shared/{name} is absent"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return path
