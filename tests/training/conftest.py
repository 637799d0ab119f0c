import shutil

import pytest

from fantajax import storage
from fantajax.arrays import files
from fantajax.runs import folder
from fantajax.runs.folder import RunFolder
from fantajax.training import results, run
from fantajax.training.loop import Trainer
from tests.compiling import contents, remembering
from tests.training.support import train

# A Trainer holds no state of a run, so equal runs can share one.
shared_trainer = remembering(
    Trainer,
    lambda agents, seeds, game, evaluator=None: (
        *agents,
        *seeds,
        contents((game, evaluator and evaluator.game)),
    ),
)


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(run, "Trainer", shared_trainer)


@pytest.fixture(scope="session")
def history(tmp_path_factory):
    """A tiny run, and by name a copy of its folder as it was just before each file was written."""
    root, moments, write = tmp_path_factory.mktemp("tiny"), {}, storage.write_whole

    def copy_then_write(path, content):
        name = f"{path.stem}-{sum(x.startswith(path.stem) for x in moments)}"
        moments[name] = RunFolder(shutil.copytree(root / "run", root / name))
        write(path, content)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(run, "Trainer", shared_trainer)
        for module in (storage, files, folder, results):
            patch.setattr(module, "write_whole", copy_then_write)
        return train(root / "run"), moments


@pytest.fixture(scope="session")
def finished(history):
    return history[0]


@pytest.fixture(scope="session")
def halfway(history, tmp_path_factory):
    """As it was after the first of two evaluations."""
    moments = history[1]
    path = shutil.copytree(moments["checkpoint-0"].path, tmp_path_factory.mktemp("half") / "run")
    shutil.copy(moments["checkpoint-1"].path / "checkpoint.safetensors", path)
    return RunFolder(path)
