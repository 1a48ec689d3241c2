"""Weft in a program that starts other processes."""

import multiprocessing

import numpy as np
import pytest

import weft


def round_trip():
    return weft.to_device(weft.Device(), np.arange(3, dtype="i4")).numpy().tolist()


def run_in_pool(start_method):
    with multiprocessing.get_context(start_method).Pool(1) as pool:
        return pool.apply_async(round_trip).get(60)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_fails_at_once_and_names_fork(device):
    with pytest.raises(weft.UnsupportedError, match="fork"):
        run_in_pool("fork")
    assert round_trip() == [0, 1, 2]


def test_a_spawned_worker_works(device):
    assert run_in_pool("spawn") == [0, 1, 2]
