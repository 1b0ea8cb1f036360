"""One-nearest-neighbour classification against the UCR archive's errors and the peers."""

from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from sklearn_dtw import DTWKNeighborsTransformer

from . import peers
from .measure import seconds, show

SETS = """CBF Coffee ECG200 ECGFiveDays FaceFour GunPoint ItalyPowerDemand Lightning7 MedicalImages
Plane SwedishLeaf SyntheticControl Trace TwoLeadECG""".split()  # noqa: SIM905
_PEER_QUERIES = 100


def _row(data, window, published_error):
    X, queries = data.X[: data.n_train], data.X[data.n_train :]
    y, truth = data.y[: data.n_train], data.y[data.n_train :]
    pipeline = make_pipeline(
        DTWKNeighborsTransformer(1, window=window), KNeighborsClassifier(1, metric="precomputed")
    )
    ours = seconds(lambda: pipeline.fit(X, y).predict(queries))
    wrong = int((pipeline.predict(queries) != truth).sum())
    published = "-" if published_error is None else round(float(published_error) * len(truth))
    some = queries[:_PEER_QUERIES]
    peer, theirs = peers.fastest(peers.nearest_neighbor(X, y, some, window))
    ratio = theirs * len(queries) / len(some) / ours
    show(f"{data.name}, window {window}", wrong, published, ours, peer, ratio)


def classification(sources):
    """our fit and predict, against the peers' predict alone, scaled from 100 series"""
    show("set", "wrong", "published", "seconds", "peer", "speed-up")
    for data in sources.sets(SETS):
        (row,) = sources.figures("nearest_neighbour_errors.csv", data.name) or [{"window": 0.1}]
        _row(data, None, row.get("error_no_window"))
        _row(data, float(row["window"]), row.get("error_with_window"))


TABLES = [classification]
