import sys

import pytest

from PathRegLib.cli import training
from PathRegLib.cli.main import main
from PathRegLib.networks.model import load_model
from PathRegLib.training import loop
from Testing.made_training import TinyRecipe, make_cohort, make_files, use_tiny_recipe


@pytest.fixture
def command(tmp_path, monkeypatch):
    use_tiny_recipe(monkeypatch)
    monkeypatch.chdir(tmp_path)
    make_cohort(tmp_path / "one")
    make_files(tmp_path, "two/Eve/scan.nii")
    return ["train", "tiny", "one", "two", "-o", "m.npz"]


def test_the_options_reach_the_model_and_the_figures_are_printed(command, capsys):
    options = ["--steps", "3", "--rate", "0.02", "--seed", "4", "--folds", "2", "--leave-out", "Cy", "Eve"]
    assert main([*command, *options, "--device", "CPU", "--threads", "1"]) == 0
    out, err = capsys.readouterr()
    assert not err and all(text in out for text in ("2 networks", "Fold 2: loss", "Left out: loss", "Model: m.npz"))
    assert {"steps": 3, "rate": 0.02, "seed": 4, "patients": 3}.items() <= load_model("m.npz").card.items()
    assert main([*command, "--from", "m.npz", "--replace"]) == 0
    assert load_model("m.npz").card["parent"]["card"]["seed"] == 4


@pytest.mark.parametrize("options", [["--steps", "many"], ["--folds", "9"], ["--from", "gone.npz"], ["-o", ""]])
def test_bad_input_exits_with_one_sentence(command, capsys, options):
    assert main([*command, *options]) == 2
    out, err = capsys.readouterr()
    assert not out and err.count("\n") == 1


@pytest.mark.parametrize("is_terminal", [False, True])
def test_progress_rewrites_a_terminals_line_and_adds_to_a_log(command, capsys, monkeypatch, is_terminal):
    monkeypatch.setattr(training, "_LINE_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    assert main(command) == 0
    err = capsys.readouterr().err
    assert "Step 19/20" in err and ("\r" in err, "\n" in err) == (is_terminal, not is_terminal)


def test_ctrl_c_keeps_the_checkpoint_for_the_same_command(command, monkeypatch):
    loss = TinyRecipe.loss

    def interrupted(self, *arguments):
        if len(self.batches) == 8:
            raise KeyboardInterrupt
        return loss(self, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(loop, "_CHECKPOINT_SECONDS", -1)
        patch.setattr(TinyRecipe, "loss", interrupted)
        assert main(command) == 130
    assert main(command) == 0 and len(TinyRecipe.batches) == 20
