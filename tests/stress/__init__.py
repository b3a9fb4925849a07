"""`make test` runs a seeded sample of these, and `make stress` their full size."""

import os


def size(sample, full):
    return full if os.environ.get("STRESS") == "full" else sample
