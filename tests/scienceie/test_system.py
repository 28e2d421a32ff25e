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
    for name in ("span-head.safetensors", "encoder/model.safetensors"):
        mean, *parts = (load_file(artifact.folder / "generator" / name) for artifact in (model, *folds))
        assert any(not np.array_equal(parts[0][key], parts[3][key]) for key in mean)
        for key, weight in mean.items():
            np.testing.assert_allclose(weight, np.mean([part[key] for part in parts], 0), atol=1e-6)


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
