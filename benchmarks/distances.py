"""Distances, paths and means against the fastest peer."""

from functools import partial

import numpy as np

from sklearn_dtw import dtw, dtw_mean, dtw_path, pairwise_dtw

from . import peers
from .measure import seconds, show
from .sources import unpadded, walks

# Peers get only as many series as make about this many cells, and are timed per pair.
_PEER_CELLS = 1e8


def _pairwise_row(title, X, **options):
    n, lengths = len(X), np.array([len(x) for x in X], dtype=float)
    ours, single = (seconds(partial(pairwise_dtw, X, dtype=t, **options)) for t in ("f8", "f4"))
    some = X[:: max(round(lengths.sum() / (2 * _PEER_CELLS / X[0].shape[1]) ** 0.5), 1)]

    def cells(series):
        sizes = np.array([len(x) for x in series], dtype=float)
        return (sizes.sum() ** 2 - (sizes**2).sum()) / 2

    row = [f"{title}, n={n}", ours, cells(X) / ours / 1e9]
    if calls := peers.pairwise(some, **options):
        peer, theirs = peers.fastest(calls)
        row += [peer, *(theirs * cells(X) / cells(some) / own for own in (ours, single))]
    show(*row)


def pairwise(sources):
    """pairwise_dtw; the rate counts whole tables, in 10^9 cells a second"""
    show("case", "seconds", "rate", "peer", "speed-up", "in float32")
    for n, length in (3000, 8), (20, 24), (1500, 24), (20, 128), (300, 128), (60, 1000):
        _pairwise_row(f"length {length}", walks(n, length))
    for length in 24, 128, 1000:
        X = walks(40000 // length, length)
        _pairwise_row(f"length {length}, window 10%", X, window=0.1)
        _pairwise_row(f"length {length}, radius 3", X, window=3)
    for n_channels in 2, 3, 12, 128:
        _pairwise_row(f"length 100, {n_channels} channels", walks(200, 100, n_channels))
    for p in 1, 3, 1.5:
        _pairwise_row(f"length 128, p={p}", walks(200, 128), p=p)
    _pairwise_row("length 128, 3 channels, p=1", walks(200, 128, 3), p=1)
    for n, length in (1500, 24), (300, 128), (60, 1000):
        _pairwise_row(f"length {length}, penalty", walks(n, length), penalty=0.3)
    _pairwise_row("length 10000", walks(3, 10000))
    lengths = np.random.default_rng(0).integers(20, 400, 200)
    ragged = [x[:length] for x, length in zip(walks(200, 400), lengths, strict=True)]
    _pairwise_row("lengths 20 to 400", ragged)
    for data in sources.sets(["PLAID"])[:1]:
        _pairwise_row(data.name, unpadded(data.X)[::8])


def single(sources):
    """one pair, validation included"""
    show("case", "microseconds", "peer", "speed-up")
    for length in 8, 24, 128, 1000, 4000:
        x, y = walks(2, length)[:, :, 0]
        for function, calls in (dtw, peers.pair), (dtw_path, peers.path):
            ours, (peer, theirs) = seconds(partial(function, x, y)), peers.fastest(calls(x, y))
            show(f"{function.__name__}, length {length}", 1e6 * ours, peer, theirs / ours)


def mm_steps(sources):
    """ten MM iterations, and the cost that they reach against the peer's"""
    show("case", "seconds", "peer", "speed-up", "cost ratio")
    for n, length in (1000, 24), (300, 128), (40, 512):
        X = walks(n, length)
        mean = partial(dtw_mean, X, method="mm", init=X[0], max_iter=10, tol=0)
        calls = peers.ten_mm_steps(X)
        ours, (peer, theirs) = seconds(mean), peers.fastest(calls)
        means = [mean(), np.reshape(calls[peer](), (-1, 1))]
        cost, peer_cost = (pairwise_dtw(means, X) ** 2).sum(axis=1)
        show(f"length {length}, n={n}", ours, peer, theirs / ours, cost / peer_cost)


TABLES = [pairwise, single, mm_steps]
