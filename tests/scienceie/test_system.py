import shutil

import numpy as np
from safetensors.numpy import load_file

import kpipe
from kpipe.scienceie.ranking.identifier import Identifier
from kpipe.storage.lookup import find_model

TEXT = "In 1950 we treated copper wire by laser cutting for crack detection."


def test_with_no_round_the_generator_is_the_mean_of_its_folds(full_store):
    model = find_model("plain")
    folds = [used for used in model.inputs if used.kind == "generator"]
    parts = [load_file(fold.folder / "learned.safetensors") for fold in folds]
    files = {"head.": "span-head.safetensors", "encoder.model.": "encoder/model.safetensors"}
    saved = {
        prefix + name: weight
        for prefix, file in files.items()
        for name, weight in load_file(model.folder / "generator" / file).items()
    }
    assert any(not np.array_equal(parts[0][name], parts[3][name]) for name in parts[0])
    for name in parts[0]:
        mean = np.mean([part[name] for part in parts], 0, np.float32)
        np.testing.assert_allclose(saved[name], mean, rtol=1e-3, atol=1e-7)


def test_a_round_changes_only_the_linear_layer_of_the_identifier_and_lowers_its_scores(full_store):
    rounds = [
        Identifier.load(used.folder)
        for used in find_model("paper").inputs
        if used.kind in ("identifier", "round")
    ]
    first, last = rounds[0], rounds[-1]
    assert len(rounds) == 4
    assert all(
        np.array_equal(a.values, b.values)
        for a, b in zip(first.stack.forests, last.stack.forests, strict=True)
    )
    assert last.stack.combine(first.real_votes).sum() < first.stack.combine(first.real_votes).sum()


def test_it_finds_typed_mentions_from_a_copied_folder(full_store, tmp_path):
    (found,) = kpipe.load(shutil.copytree(find_model("paper").folder, tmp_path / "copy")).extract([TEXT])
    types = {keyphrase.text: keyphrase.mentions[0].type for keyphrase in found}
    assert types == {"copper wire": "Material", "laser cutting": "Process", "crack detection": "Task"}
