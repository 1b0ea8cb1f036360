"""The package works under threads, processes, interrupts, pickling and a read-only install."""

import io
import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest
from entry_points import ESTIMATORS, EVERYTHING, TAKES_GAPS, applied, assert_same, outcome
from samples import warped_classes, with_stretches_hidden
from sklearn.model_selection import GridSearchCV, KFold

import sklearn_dtw as sd

PACKAGE, HERE = Path(sd.__file__).parent, Path(__file__).parent
SECONDS = 300  # leaves time to compile
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def run(script, folder, root=PACKAGE.parent, **variables):
    """Run a script in a new interpreter, and return what it prints."""
    variables["PYTHONPATH"] = os.pathsep.join([str(root), str(HERE), str(HERE.parent)])
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script)],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=SECONDS,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def data_for(name, n=24, length=20):
    rng = np.random.default_rng(0)
    X, _ = warped_classes(rng, n=n, length=length)
    return with_stretches_hidden(rng, X, every=8) if name in TAKES_GAPS else X


@posix_only
def test_it_runs_where_no_cache_can_be_written(tmp_path):
    copy = tmp_path / PACKAGE.name
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    # A file in the way of each cache folder stops even a user whom permissions do not.
    blocked = copy / "_kernels" / "__pycache__"
    blocked.touch()
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked / "below"))
    script = """
        import sklearn_dtw as sd
        print(sd.__file__)
        print(sd.dtw([0, 0, 3], [0, 1]))
    """
    location, distance = run(script, tmp_path, root=tmp_path, **folders).splitlines()
    assert Path(location).parent == copy
    assert float(distance) == 2
    assert not list(tmp_path.rglob("*.nb[ic]"))


def test_sweeps_that_other_processes_cached_are_told_apart_and_survive_damage(tmp_path):
    script = """
        import sklearn_dtw as sd
        print(*(sd.dtw([0, 0, 3], [0, 3, 3], window=window) for window in {}))
    """

    def distances(*windows):
        return run(script.format(windows), tmp_path, NUMBA_CACHE_DIR=str(tmp_path)).split()

    assert [distances(None), distances(0)] == [["0.0"], ["3.0"]]
    assert distances(None, 0) == ["0.0", "3.0"]
    damaged = [*tmp_path.rglob("*sweep*.nbi"), *tmp_path.rglob("*pair_cost*.nbc")]
    assert len(damaged) == 3  # or else the cache has stopped working
    for path in damaged:
        path.write_bytes(b"")
    assert distances(0, None) == ["3.0", "0.0"]
    assert all(path.stat().st_size for path in damaged)


def test_a_cache_with_crossed_files_gives_right_results(tmp_path):
    script = """
        import sklearn_dtw as sd
        X = [[0] * 19 + [last] for last in range(100)]
        print(*(sd.pairwise_dtw(X, dtype=kind)[0, 3].round(4) for kind in ("f4", "f8")))
    """
    assert run(script, tmp_path, NUMBA_CACHE_DIR=str(tmp_path)).split() == ["3.0", "3.0"]
    # Two processes that compile at the same time can leave the files like this.
    first, second = tmp_path.rglob("*cross_costs*.nbc")
    codes = first.read_bytes(), second.read_bytes()
    first.write_bytes(codes[1]), second.write_bytes(codes[0])
    assert run(script, tmp_path, NUMBA_CACHE_DIR=str(tmp_path)).split() == ["3.0", "3.0"]
    mended = first.stat().st_mtime_ns
    assert run(script, tmp_path, NUMBA_CACHE_DIR=str(tmp_path)).split() == ["3.0", "3.0"]
    assert first.stat().st_mtime_ns == mended  # the cache is in use again


@posix_only
def test_it_runs_when_the_cache_has_no_room(tmp_path):
    script = """
        import resource
        import sklearn_dtw as sd
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        print(sd.dtw([0, 0, 3], [0, 1]))
    """
    assert float(run(script, tmp_path, NUMBA_CACHE_DIR=str(tmp_path))) == 2


def test_fits_in_several_threads_match_those_in_one():
    def fit(name):
        return outcome(name, data_for(name), **({} if name == "scaler" else {"n_jobs": 2}))

    expected = {name: fit(name) for name in EVERYTHING}
    names = [name for name in EVERYTHING for _ in range(3)]
    with ThreadPoolExecutor(4) as pool:
        for name, results in zip(names, pool.map(fit, names, timeout=SECONDS), strict=True):
            assert_same(results, expected[name], rtol=0)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_threads_can_share_a_fitted_estimator(name):
    X = data_for(name)
    model, batches = ESTIMATORS[name]().fit(X), np.split(X, 4) * 2
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda batch: applied(name, model, batch), batches))
    for batch, result in zip(batches, results, strict=True):
        assert_same(result, applied(name, model, batch), rtol=0)


@posix_only
def test_a_forked_child_matches_a_parent_that_has_used_threads(tmp_path):
    script = """
        import multiprocessing
        from entry_points import EVERYTHING, assert_same, outcome
        from test_environment import data_for

        def fit(name):
            jobs = {} if name == "scaler" else {"n_jobs": 2}
            return outcome(name, data_for(name, 24, 300), **jobs)

        expected = [fit(name) for name in EVERYTHING]
        with multiprocessing.get_context("fork").Pool(1) as pool:
            for found, wanted in zip(pool.map_async(fit, EVERYTHING).get(120), expected):
                assert_same(found, wanted, rtol=0)
                print("same")
    """
    assert run(script, tmp_path).split() == ["same"] * len(EVERYTHING)


def test_a_parallel_search_over_parallel_fits_matches_a_serial_one(tmp_path):
    script = """
        from sklearn.model_selection import GridSearchCV, KFold
        from sklearn.pipeline import Pipeline
        import sklearn_dtw as sd
        from entry_points import CLUSTERERS
        from test_environment import data_for

        for n_jobs in 1, 2:
            models = [make(3, n_jobs=n_jobs) for make in CLUSTERERS.values()]
            pipeline = Pipeline([
                ("fill", sd.DTWImputer(n_neighbors=2, n_jobs=n_jobs, random_state=0)),
                ("sample", sd.DTWCoresetSampler(3, coreset_size=20, n_jobs=n_jobs, random_state=0)),
                ("cluster", models[0]),
            ])
            search = GridSearchCV(
                pipeline,
                {"cluster": models},
                scoring=sd.dtw_silhouette_scorer,
                cv=KFold(2, shuffle=True, random_state=0),
                n_jobs=n_jobs,
                error_score="raise",
            )
            print(*search.fit(data_for("imputer", 48, 200)).cv_results_["mean_test_score"])
    """
    serial, parallel = np.loadtxt(io.StringIO(run(script, tmp_path)))
    assert parallel.tolist() == serial.tolist()
    assert (serial > 0.5).all()


# Each takes far longer than the wait for it, if nothing stops it: (call, shape of X).
LONG_WORK = {
    "k-means": (lambda X: sd.DTWKMeans(50, n_init=50).fit(X), (4000, 1000)),
    "threads": (lambda X: sd.DTWKMeans(50, n_init=50, n_jobs=2).fit(X), (4000, 1000)),
    "long series": (lambda X: sd.DTWKMeans(16, init=X[:16]).fit(X), (32, 40_000)),
    "(k,l)-median": (lambda X: sd.DTWKLMedian(50, n_init=500).fit(X), (4000, 1000)),
    "exact solver": (lambda X: sd.DTWKLMedian(20, solver="exact").fit(X), (300, 30)),
    "simplifier": (lambda X: sd.DTWSimplifier().fit_transform(X), (1000, 3000)),
    "paths": (lambda X: [sd.dtw_path(x, y) for x in X for y in X], (100, 5000)),
    # In these, even the smallest kernel call is that long.
    "one distance": (lambda X: sd.dtw(*X), (2, 500_000)),
    "one path": (lambda X: sd.dtw_path(*X), (2, 60_000, 16)),
    "one matrix": (lambda X: sd.pairwise_dtw(X, n_jobs=2), (12, 500_000)),
    "one mean": (lambda X: sd.dtw_mean(X, init=X[0], method="mm"), (8, 25_000, 16)),
    "one mean in threads": (
        lambda X: sd.dtw_mean(X, init=X[0], method="mm", n_jobs=2),
        (16, 25_000, 16),
    ),
    "one simplification": (lambda X: sd.simplify(X, 3000, p=3), (6000, 2)),
    "closure": (sd.metric_closure, (5000, 5000)),
}


def work_until_interrupted(name, pipe):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    call, shape = LONG_WORK[name]
    X = np.random.default_rng(0).random(shape)
    try:
        pipe.send("started")
        call(X)
        pipe.send("finished")
    except BaseException as error:
        pipe.send(type(error).__name__)


def interrupt(name):
    """Return how some long work, in a forked child, ends after an interrupt."""
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(
        target=work_until_interrupted, args=(name, theirs)
    )
    child.start()
    try:
        ours.recv()
        time.sleep(1.5 if name == "exact solver" else 0.3)  # until the search has begun
        os.kill(child.pid, signal.SIGINT)
        return ours.recv() if ours.poll(3) else "still running"
    finally:
        child.kill()
        child.join()


@pytest.fixture(scope="module")
def endings(tmp_path_factory):
    script = """
        import sklearn_dtw as sd
        from test_environment import LONG_WORK, data_for, interrupt

        X = data_for("pairwise")  # the children inherit the compiled kernels
        sd.DTWKMeans(2).fit(X), sd.DTWKLMedian(2).fit(X), sd.dtw_path(X[0], X[1])
        sd.DTWKMeans(8).fit(data_for("pairwise", n=400, length=200))  # large enough to search
        wide = X[:, :, None].repeat(16, axis=2)
        sd.dtw(X[0], X[1]), sd.dtw_path(*wide[:2]), sd.dtw_mean(wide), sd.simplify(wide[0], 2, p=3)
        for name in LONG_WORK:
            print(interrupt(name), flush=True)
    """
    lines = run(script, tmp_path_factory.mktemp("interrupts")).splitlines()
    return dict(zip(LONG_WORK, lines, strict=True))


@posix_only
@pytest.mark.parametrize("work", LONG_WORK)
def test_an_interrupt_stops_long_work(work, endings):
    assert endings[work] == "KeyboardInterrupt"


def fitted_attributes(model):
    names = [name for name in dir(model) if name.endswith("_") and not name.startswith("_")]
    return {name: [np.array(getattr(model, name), dtype=float)] for name in names}


def behaviour(name, model):
    X = data_for(name, n=16)[::-1]
    results = applied(name, model, X) | fitted_attributes(model)
    if name == "sampler":
        results["after another batch"] = [np.array(model.partial_fit(X).sample_weight_)]
    return results


def test_saved_models_behave_the_same_in_a_new_process(tmp_path):
    models = {name: make().fit(data_for(name)) for name, make in ESTIMATORS.items()}
    joblib.dump(models, tmp_path / "models.joblib")
    (tmp_path / "models.pickle").write_bytes(pickle.dumps(models))
    script = """
        import pickle
        from pathlib import Path
        import joblib
        from test_environment import behaviour

        loaded = [
            pickle.loads(Path("models.pickle").read_bytes()),
            joblib.load("models.joblib"),
            joblib.load("models.joblib", mmap_mode="r"),
        ]
        results = [{name: behaviour(name, one[name]) for name in one} for one in loaded]
        Path("results.pickle").write_bytes(pickle.dumps(results))
    """
    run(script, tmp_path)
    results = pickle.loads((tmp_path / "results.pickle").read_bytes())
    for name, model in models.items():
        expected = behaviour(name, model)
        for found in results:
            assert_same(found[name], expected, rtol=0)


def modules_named_by(thing):
    """Return the modules of this package that a pickle needs."""
    modules = set()

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            modules.add(module)
            return super().find_class(module, name)

    Recorder(io.BytesIO(pickle.dumps(thing))).load()
    return {module for module in modules if module.startswith("sklearn_dtw")}


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_saved_model_names_only_the_public_module(name):
    model = ESTIMATORS[name]()
    output = model.fit_transform(data_for(name))
    assert modules_named_by([model, output]) == {"sklearn_dtw"}
    if name == "sampler":
        assert modules_named_by(model.partial_fit(data_for(name))) == {"sklearn_dtw"}


def test_a_saved_search_names_only_the_public_module():
    folds = KFold(2, shuffle=True, random_state=0)
    search = GridSearchCV(ESTIMATORS["mm"](), {}, scoring=sd.dtw_silhouette_scorer, cv=folds)
    assert modules_named_by(search.fit(data_for("mm"))) == {"sklearn_dtw"}


def test_every_public_function_and_instance_is_saved_under_the_public_module():
    # Functions reach saved models too, as in KNeighborsClassifier(metric=dtw).
    public = [getattr(sd, name) for name in sd.__all__]
    functions = [one for one in public if not isinstance(one, type)]
    instances = [one() for one in public if hasattr(one, "fit")]
    assert modules_named_by([*functions, *instances]) == {"sklearn_dtw"}
    named = modules_named_by(sd.WeightedSeries([[0.0]], [1.0]))
    assert {name for name in named if name.startswith("sklearn_dtw")} == {"sklearn_dtw"}
