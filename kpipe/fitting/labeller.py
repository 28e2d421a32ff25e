"""A labeller that was fitted to one collection, and its folder."""

import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Self

from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.networks import read_heads
from kpipe.errors import InputError
from kpipe.extraction.model_folders import FITTED_KIND, OWN_ENCODER, is_fitted_labeller, write_config
from kpipe.extraction.scorer import SCORER_FILE, Scorer
from kpipe.fitting.summary import FitSummary
from kpipe.labelling.salience import SalienceLabeller
from kpipe.labelling.spec import LabellerSpec, load_labeller
from kpipe.system.writing import written_output

_CARD = "README.md"


class FittedLabeller(SalienceLabeller):
    """`salience` with a scorer of its own, as `kpipe.fit` returns it.

    Args:
        base: The labeller whose encoder it shares.
        spec: That labeller's settings.
        scorer: The fitted scorer.
        summary: The figures of the fit.

    Attributes:
        summary: What it learned from, and its held-out scores before and after.
    """

    def __init__(
        self, base: SalienceLabeller, spec: LabellerSpec, scorer: Scorer, summary: FitSummary
    ) -> None:
        super().__init__(base.encoder, read_heads(spec.heads or ""), base.pipeline, base.language, scorer)
        self._spec, self.summary = spec, summary

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read a folder that `save` wrote, and load the encoder that it names.

        Raises:
            InputError: If a file is missing or damaged, or the encoder is not the one it was fitted with.
        """
        spec = LabellerSpec.of_fitted(folder)
        base = load_labeller(spec)
        assert isinstance(base, SalienceLabeller)
        return cls(base, spec, base.scorer, FitSummary.load(folder))

    def save(self, folder: str | Path) -> None:
        """Write a folder that `kpipe.load` reads. It names an encoder from Hugging Face, and holds any other.

        Args:
            folder: It is made if need be. A fitted labeller that is there already is replaced.

        Raises:
            InputError: If that would overwrite a file that is not a fitted labeller's.
        """
        from kpipe.display.pages import render

        folder, spec = Path(folder).expanduser(), self._spec
        taken = [
            name for name in ("config.json", SCORER_FILE, _CARD, OWN_ENCODER) if (folder / name).exists()
        ]
        if folder.is_file() or (taken and not is_fitted_labeller(folder)):
            raise InputError(f"Saving to {folder} would overwrite other files. Give a new folder.")
        folder.mkdir(parents=True, exist_ok=True)
        is_local = Path(spec.encoder).is_absolute()
        encoder = None if is_local else spec.encoder
        write_config(
            folder,
            FITTED_KIND,
            encoder=encoder,
            heads=spec.heads,
            language=spec.language,
            summary=asdict(self.summary),
        )
        if is_local and Path(spec.encoder) != (folder / OWN_ENCODER).resolve():
            shutil.rmtree(folder / OWN_ENCODER, ignore_errors=True)
            Checkpoint.in_folder(Path(spec.encoder)).copy_to(folder / OWN_ENCODER)
        with written_output(folder / SCORER_FILE) as partial:
            self.scorer.save(partial)
        card = render("labeller_card.md", summary=self.summary, encoder=encoder, scorer=self.scorer)
        (folder / _CARD).write_text("".join(card), "utf-8")
