"""What every stage of a ScienceIE system reads, and how it gets candidates from earlier stages."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from kpipe.scienceie.recipes import RankerSettings
from kpipe.storage.artifacts import Artifact, Draft

if TYPE_CHECKING:
    from kpipe.scienceie.ranker import Labelled
    from kpipe.scienceie.workbench import Workbench


class Materials(NamedTuple):
    corpus: Artifact
    knowledge: Artifact

    @property
    def bench(self) -> "Workbench":
        return _workbench(self)

    def held_out(self, folds: list[Artifact], settings: RankerSettings) -> list["Labelled"]:
        """The candidates in each fold, by the G that had not learned from it."""
        places = [fold.manifest for fold in folds]
        parts = [
            self.bench.fold(place.argument("fold", int), place.argument("n_folds", int))[1]
            for place in places
        ]
        return [
            self.bench.labelled(part, fold.folder / "held-out.safetensors", settings.sources)
            for part, fold in zip(parts, folds, strict=True)
        ]

    def labelled(self, split: str, generator: Artifact | Draft, settings: RankerSettings) -> "Labelled":
        beliefs = generator.folder / f"{split}.safetensors"
        return self.bench.labelled(self.bench.splits[split], beliefs, settings.sources)


@lru_cache(maxsize=1)
def _workbench(materials: Materials) -> "Workbench":
    from kpipe.scienceie.workbench import Workbench

    return Workbench(materials.corpus.folder, materials.knowledge.folder)
