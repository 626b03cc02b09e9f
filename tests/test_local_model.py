"""The local back end, on real models from the Hugging Face hub."""

import importlib.util
import shutil

import pytest
import yaml

from evalrefresh.models.prompts import Prompt
from evalrefresh.steps.workspace import Workspace

from .support import write_yaml

pytestmark = pytest.mark.real_model


@pytest.fixture(
    scope="module", params=["HuggingFaceTB/SmolLM2-135M-Instruct", "google/flan-t5-small"]
)
def engine(request):
    from evalrefresh.models.engine import load_engine

    return load_engine(request.param, "main", "float32")


def test_batched_decoding_agrees_with_the_librarys_own(engine):
    texts = [
        f"Answer briefly. {q}" for q in ("What is ice?", "Name three large animals of Africa:")
    ]
    for text, reply in zip(texts, engine.complete(list(map(Prompt, texts)), 8), strict=True):
        tokens = engine._tokenizer(text, return_tensors="pt")
        [output] = engine._model.generate(
            **tokens, min_new_tokens=1, max_new_tokens=8, do_sample=False
        )
        skip = 0 if engine._model.config.is_encoder_decoder else tokens.input_ids.shape[1]
        assert reply == engine._tokenizer.decode(output[skip:], skip_special_tokens=True)


def test_batched_likelihoods_agree_with_the_librarys_loss(engine):
    import torch

    prompts = [
        Prompt("Question: What is frozen water?\nAnswer:", ("ice", "a sort of very hot steam")),
        Prompt("Question: Who barks?\nAnswer:", ("the neighbour's dog", "cats", "a hen")),
    ]
    for prompt, scores in zip(prompts, engine.likelihoods(prompts), strict=True):
        context = engine._tokenizer(prompt.text).input_ids
        for option, score in zip(prompt.options, scores, strict=True):
            target = engine._tokenizer(f" {option}", add_special_tokens=False).input_ids
            inputs, labels = context + target, [-100] * len(context) + target
            if engine._model.config.is_encoder_decoder:
                inputs, labels = context, target
            loss = engine._model(
                input_ids=torch.tensor([inputs]), labels=torch.tensor([labels])
            ).loss
            assert score == pytest.approx(-loss.item() * len(target), abs=1e-3)


def test_a_small_refresh_on_a_real_model(starter):
    folder = starter.root / "evalsets" / "starter"
    skills = ("money", "everyday-knowledge", "code-numbers-and-lists")
    chosen = [t for s in skills for t in yaml.safe_load((folder / f"{s}.yaml").read_text())[:4]]
    shutil.rmtree(folder)
    starter.write_suite(chosen)
    model = {"backend": "local", "model": "HuggingFaceTB/SmolLM2-135M-Instruct", "max_tokens": 32}
    starter.set(forms=2, gate={"max_sd": 0.9}, panel=["small"], models={"small": model})

    [score] = starter.json("refresh", "--quarter", "2027Q1")["scores"]
    assert not score["simulated"]
    assert 0.3 < score["score"] <= 1
    workspace = Workspace(starter.root)
    [file] = workspace.ledger.last("score").files.values()
    attempts = workspace.unseal(file)["attempts"]
    assert len(attempts) == 36
    [revision] = {attempt["revision"] for attempt in attempts}
    assert len(revision) == 40  # A commit, although the settings name a branch.


def test_without_the_extra_the_message_names_it(small, monkeypatch):
    small.set(panel=["m"], models={"m": {"backend": "local", "model": "any"}})
    find = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda n, *a: None if n == "torch" else find(n, *a)
    )
    assert '".[local]"' in small.run("refresh", status=2).stderr


def test_a_folder_that_is_no_model_is_bad_input(small):
    (small.root / "weights").mkdir()
    small.set(panel=["m"], models={"m": {"backend": "local", "model": "weights"}})
    assert 'Cannot load the model "m"' in small.run("refresh", status=2).stderr


def test_a_real_model_that_writes_no_usable_draft_leaves_none(starter, tmp_path):
    static = {"id": "t", "kind": "number", "text": "How many legs do 3 dogs have?", "answer": "12"}
    folder = write_yaml(tmp_path / "suite" / "t.yaml", static).parent
    model = {"backend": "local", "model": "HuggingFaceTB/SmolLM2-135M-Instruct", "max_tokens": 8}
    starter.set(drafting={"author": model})
    assert list(starter.json("draft", folder)["rejected"]) == ["t"]
    assert [path.name for path in folder.iterdir()] == ["t.yaml"]
