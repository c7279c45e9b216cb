"""The tiny recipes from end to end: train, export, load, suggest. The tiny kit also stands in for an install."""

import errno
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest
from safetensors.numpy import load_file

from hyperbole_engine import Engine, ModelError
from hyperbole_engine.install import build, cache_folder, store
from hyperbole_engine.models.bundle import BUNDLE, GRAPHS, KIT, Calibration, Manifest
from hyperbole_engine.models.runtime import Models
from support.processes import HYPERBOLE, ROOT, free_port, hyperbole, wait_until

TINY = ROOT / "training/recipes/tiny"
REVISION = "0" * 40
GRADED = "text:It is big.\t6\t9\tmild\tvast\t2"
pytestmark = pytest.mark.usefixtures("installed")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    result = hyperbole("train", TINY, "--out", folder / "runs")
    assert result.returncode == 0, result.stderr
    assert "20/20 [" in result.stderr  # Progress, with the time left.
    result = hyperbole("export", folder / "runs", "--out", folder / "bundle", "--kit", folder / "kit")
    assert result.returncode == 0, result.stderr
    return folder


def weights(runs, model):
    return np.concatenate(
        [tensor.ravel() for _, tensor in sorted(load_file(runs / model / "adapter.safetensors").items())]
    )


def test_a_trained_bundle_answers(trained):
    # It has learned nothing, so the shipped thresholds would only silence it.
    manifest = Manifest.read(trained / "bundle" / BUNDLE)
    replace(manifest, calibration=Calibration(sensitive=1)).write(trained / "bundle" / BUNDLE)
    result = hyperbole("suggest", "The bus is slow.", "--span", "slow", "--json", "--models", trained / "bundle")
    record = json.loads(result.stdout)
    assert record["sentences"] == [{"start": 0, "end": 16, "score": record["score"], "skipped": None}]
    assert record["score"] != Engine().score("The bus is slow.").score


def test_a_killed_run_resumes_to_the_same_weights(trained, tmp_path):
    with subprocess.Popen([HYPERBOLE, "train", TINY / "infiller.toml", "--out", tmp_path]) as process:
        wait_until((tmp_path / "infiller/state.pt").exists)
        process.kill()
    assert not (tmp_path / "infiller/checkpoint.json").exists()
    assert "resuming at step" in hyperbole("train", TINY / "infiller.toml", "--out", tmp_path).stdout
    assert np.array_equal(weights(tmp_path, "infiller"), weights(trained / "runs", "infiller"))


def test_two_processes_learn_what_one_does(trained, tmp_path):
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={free_port()}",
    ]
    command = [*launch, "-m", "hyperbole_server", "train", TINY / "detector.toml", "--out", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"ACCELERATE_USE_CPU": "true"})
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("saved in") == 1
    assert weights(tmp_path, "detector") == pytest.approx(weights(trained / "runs", "detector"), abs=0.01)


def test_a_users_own_pairs_teach_the_shipped_infiller(tmp_path):
    from hyperbole_training.own import Own
    from hyperbole_training.pairs import read_pairs
    from hyperbole_training.recipe import read_recipe
    from hyperbole_training.train import train

    (tmp_path / "mine.csv").write_text("The tram is slow.,The tram is a glacier.\n")
    recipe, pairs = read_recipe(ROOT / "training/recipes/own-pairs.toml"), read_pairs(tmp_path / "mine.csv")
    ours = load_file(train(recipe, tmp_path, tmp_path / "no-data", Own(pairs)) / "adapter.safetensors")
    shipped = load_file(ROOT / "hyperbole_engine/shipped/infiller.safetensors")
    assert 0 < max(np.abs(ours[name] - shipped[name]).max() for name in ours) < 0.01
    with pytest.raises(Exception, match="another recipe or other data"):
        train(recipe, tmp_path, tmp_path / "no-data", Own(pairs * 2))


def test_export_fails_if_onnx_and_pytorch_disagree(trained, tmp_path, monkeypatch):
    from hyperbole_export.export import export

    monkeypatch.setattr("hyperbole_engine.install.weights.LORA_SCALE", 0)
    with pytest.raises(ModelError, match="differs from PyTorch"):
        export(trained / "runs", tmp_path / "bundle")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "harm", "cause"),
    [
        (BUNDLE, lambda data: data.replace(b'"format": 1', b'"format": 2'), "upgrade Hyperbole"),
        (BUNDLE, lambda data: data[:50], "bundle.json is unreadable"),
        ("decoder.weights", lambda data: data[:-1], "decoder.weights is cut short"),
        ("ranker.weights", lambda data: bytes(len(data)), "ranker.weights is cut short or altered"),
        ("detector.onnx", None, "detector.onnx is missing"),
    ],
)
def test_a_damaged_or_newer_bundle_gets_a_clear_error(trained, tmp_path, name, harm, cause):
    file = shutil.copytree(trained / "bundle", tmp_path / "bundle") / name
    file.write_bytes(harm(file.read_bytes())) if harm else file.unlink()
    with pytest.raises(ModelError, match=cause):
        Engine(file.parent).warm_up()


@pytest.fixture
def kit(trained, tmp_path, file_server, monkeypatch):
    """The tiny kit with its bases on a loopback hub, and an empty cache."""
    kit = shutil.copytree(trained / "kit", tmp_path / "kit")
    manifest = Manifest.read(kit / KIT)
    for model, base in manifest.bases.items():
        shutil.copytree(base.name, file_server.folder / f"tiny/{model}/resolve/{REVISION}")
        manifest.bases[model] = replace(base, name=f"tiny/{model}", revision=REVISION)
    manifest.write(kit / KIT)
    monkeypatch.setenv("HF_ENDPOINT", file_server.url)
    monkeypatch.setenv("HYPERBOLE_CACHE", str(tmp_path / "cache"))
    return kit


def installer(kit, prelude=""):
    script = f"""import pathlib, sys
from hyperbole_engine.install import build, store
{prelude}
store.install(kit=pathlib.Path(sys.argv[1]))"""
    return subprocess.run([sys.executable, "-c", script, kit]).returncode


def test_first_use_downloads_with_progress_and_an_upgrade_does_not(kit, file_server):
    tasks = set()
    first = store.install(lambda task, *_: tasks.add(task), kit=kit)
    assert tasks >= {"Downloading tiny/infiller/model.safetensors", "Building the models"}
    file_server.requests.clear()
    replace(Manifest.read(kit / KIT), calibration=Calibration(floor=0.5)).write(kit / KIT)
    second = store.install(kit=kit)
    assert (first != second, Engine(second).calibration.floor, file_server.requests) == (True, 0.5, [])


def test_scoring_fetches_only_its_own_model_and_the_first_rewrite_the_rest(kit, file_server, monkeypatch):
    def fetched():
        return {path.split("/")[2] for path, _ in file_server.requests}

    monkeypatch.setattr("hyperbole_engine.engine.install", partial(store.install, kit=kit))
    engine = Engine()
    score = engine.score("It is slow.").score
    assert fetched() == {"detector"}
    engine.suggest("It is slow.", "plain", span="slow")
    assert (fetched(), Engine().score("It is slow.").score) == (set(GRAPHS), score)
    assert len(file_server.requests) == 12


def test_another_runtime_gets_a_bundle_of_its_own_unless_that_needs_the_network(kit, file_server, monkeypatch):
    first = store.install(kit=kit)
    file_server.requests.clear()
    monkeypatch.setattr(store, "runtime_id", lambda: "newer")
    second = store.install(kit=kit)
    monkeypatch.setattr(store, "runtime_id", lambda: "newest")
    with monkeypatch.context() as patch:
        patch.setattr(build, "fill", Mock(side_effect=OSError(errno.EROFS, "Read-only file system")))
        assert store.install(kit=kit) in (first, second)
    shutil.rmtree(cache_folder() / "bases")
    assert (first != second, store.install(kit=kit) in (first, second), file_server.requests) == (True, True, [])


def test_a_processor_that_gets_int8_wrong_falls_back_to_fp32(kit, monkeypatch):
    run = Models.run

    def saturating(models, graph, inputs):
        wrong = models.manifest.precision == "int8" and graph == "ranker"
        return {name: value + 9 * wrong for name, value in run(models, graph, inputs).items()}

    monkeypatch.setattr(Models, "run", saturating)
    tasks = []
    assert Manifest.read(store.install(lambda task, *_: tasks.append(task), kit=kit) / BUNDLE).precision == "fp32"
    assert any("fp32" in task for task in tasks)


def test_a_broken_download_is_tried_again(kit, file_server):
    file_server.cut_after = 2_000_000
    assert Engine(store.install(kit=kit)).score("It is.").sentences
    assert len(file_server.requests) == 13


def test_an_altered_download_is_not_kept(kit, file_server, tmp_path):
    (file_server.folder / f"tiny/detector/resolve/{REVISION}/config.json").write_text("{}")
    with pytest.raises(ModelError, match=r"checksum.*models install --from"):
        store.install(kit=kit)
    assert not list(tmp_path.glob("cache/**/*.json"))


def test_the_hubs_offline_switch_is_obeyed(kit, file_server, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert (installer(kit), file_server.requests) == (1, [])


def test_a_build_survives_a_kill_and_a_full_disk(kit, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert installer(kit, "import os; build.fill = lambda *_: os._exit(9)") == 9
    assert not store.bundle_folder(kit).exists()
    with monkeypatch.context() as patch, pytest.raises(ModelError, match="No space left on device; free"):
        patch.setattr(build, "fill", full_disk)
        store.install(kit=kit)
    assert not list(store.bundle_folder(kit).parent.iterdir())
    assert Engine(store.install(kit=kit)).score("It is.").sentences


def test_two_processes_at_once_download_once(kit, file_server):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(installer, [kit, kit])) == [0, 0]
    assert len(file_server.requests) == len(set(file_server.requests)) == 12


def test_install_from_a_folder_then_repair_list_and_remove(kit, file_server, tmp_path, monkeypatch):
    store.install(kit=kit)
    file_server.requests.clear()
    monkeypatch.setenv("HYPERBOLE_CACHE", str(tmp_path / "offline"))
    folder = store.install(source=tmp_path / "cache", kit=kit)
    (folder / "ranker.weights").unlink()
    assert Engine(store.install(repair=True, kit=kit)).score("It is.").sentences
    assert file_server.requests == []

    listed = json.loads(hyperbole("models", "--json").stdout)
    assert [item["kind"] for item in listed] == ["old bundle"] + ["base"] * 4
    assert all(item["bytes"] > 1_000_000 for item in listed)
    assert hyperbole("models", "remove", "../cache").returncode == 2
    hyperbole("models", "remove", "--old", "tiny/ranker")
    assert [item.name for item in store.stored()] == ["tiny/detector", "tiny/infiller", "tiny/paraphrase"]


def test_a_new_group_of_data_changes_no_recipe(engine, tmp_path):
    from hyperbole_training.corpus import Corpus
    from hyperbole_training.recipe import read_recipe
    from hyperbole_training.train import choose_examples

    def chosen():
        return choose_examples(
            read_recipe(TINY / "ranker.toml"), Corpus(tmp_path, None), engine.models.prompts("ranker")
        )

    for name, line in [("pairs/a.txt", "The sofa is {really heavy|a|b|c}."), ("grades/train-1.tsv", GRADED)]:
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(line)
    before = chosen()
    (tmp_path / "grades/train-0.tsv").write_text(GRADED.replace("big", "wet"))
    assert chosen() == before != []
