"""Which labeller, exactly: all that its labels depend on, known without loading a model."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from importlib import metadata
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from kpipe import settings
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.devices import runs_on_cpu
from kpipe.errors import InputError, unknown
from kpipe.extraction.fingerprint import analysis_fingerprint
from kpipe.extraction.model_folders import FITTED_KIND, OWN_ENCODER, read_config
from kpipe.extraction.registry import LABELLERS
from kpipe.extraction.scorer import SCORER_FILE, Scorer, default_scorer
from kpipe.languages import ENGLISH, Language, find_language
from kpipe.languages.pipelines import pipeline_for
from kpipe.system.hashing import hash_file, hash_folder

if TYPE_CHECKING:
    from kpipe.encoding.encoder import Encoder
    from kpipe.labelling.labeller import Labeller

DEFAULT_ENCODERS = ENGLISH.encoders
_ENCODERS_IN_USE: "WeakValueDictionary[object, Encoder]" = WeakValueDictionary()  # which languages share


@dataclass(frozen=True, kw_only=True)
class LabellerSpec:
    """A labeller's identity. Where its files lie makes no difference; what they hold does.

    Attributes:
        method: A key of `LABELLERS`.
        language: The language's code.
        analysis: The fingerprint of the text analysis, from words to scores.
        revision: The encoder's commit on the hub, or the hash of its folder.
        heads: The attention heads, for a labeller that reads them.
        precision: `KPIPE_PRECISION`, or `auto` for each machine's fastest, so that machines share labels.
        pipeline_revision: The spaCy pipeline's version, or the hash of its folder.
        scorer_hash: The hash of a fitted labeller's scorer. None is for the language's own.
        fitted: That labeller's name.
        scorer_file: Where its scorer lies.
        encoder: The encoder's name or folder.
        pipeline: The spaCy pipeline's name or folder, unless it is the language's own.
        weights_id: What the encoder is known by, which chooses its scorer.
        on_cpu: Whether the encoder runs on a CPU.
    """

    method: str
    language: str
    analysis: str
    revision: str
    heads: str | None
    precision: str
    pipeline_revision: str
    encoder: str = field(compare=False)
    pipeline: str | None = field(compare=False)
    weights_id: str = field(compare=False, repr=False)
    on_cpu: bool = field(compare=False, repr=False)
    scorer_hash: str | None = None
    fitted: str | None = field(default=None, compare=False)
    scorer_file: Path | None = field(default=None, compare=False, repr=False)

    @classmethod
    def resolve(
        cls,
        method: str,
        encoder: str | None = None,
        heads: str | None = None,
        pipeline: str | None = None,
        language: Language = ENGLISH,
    ) -> "LabellerSpec":
        """Fill in the defaults for this machine, downloading the encoder if need be.

        Raises:
            InputError: If the encoder or pipeline is unknown, or `heads` do not apply.
        """
        from kpipe.encoding.known import known_settings, weights_id

        uses_heads = _class_of(method).uses_heads
        if heads and not uses_heads:
            raise InputError(f"`heads` applies to salience, not to {method}.")
        checkpoint = Checkpoint.find(encoder or language.encoders.get(method, language.encoders["salience"]))
        known = known_settings(checkpoint.folder)
        if uses_heads:
            heads = check_heads(heads) if heads else known.heads
        pipeline = pipeline_for(language, pipeline or settings.spacy_pipeline())
        return cls(
            method=method,
            language=language.code,
            analysis=analysis_fingerprint(language),
            revision=checkpoint.revision,
            heads=heads,
            precision=settings.precision() or "auto",
            pipeline_revision=pipeline_revision(pipeline, language),
            encoder=checkpoint.name,
            pipeline=pipeline,
            weights_id=weights_id(checkpoint.folder),
            on_cpu=runs_on_cpu(),
        )

    @classmethod
    def of_fitted(cls, folder: Path, name: str | None = None, pipeline: str | None = None) -> "LabellerSpec":
        """The spec of the fitted labeller in a folder. Builds call it `name`, or by its folder.

        Raises:
            InputError: If the folder holds none, or its encoder is not the one that it was fitted with.
        """
        config, name = read_config(folder), name or folder.name
        if config["kpipe_model"] != FITTED_KIND:
            raise InputError(
                f"{name!r} is a {config['kpipe_model']} model, not a labeller from train-labeller."
            )
        if not {"encoder", "heads", "language"} <= config.keys():
            raise InputError(f"{folder / 'config.json'} is damaged.")
        encoder = config["encoder"] or str(folder / OWN_ENCODER)
        spec = cls.resolve("salience", encoder, config["heads"], pipeline, find_language(config["language"]))
        scorer_file = folder / SCORER_FILE
        if Scorer.load(scorer_file).encoder not in (None, spec.weights_id):
            raise InputError(
                f"{name!r} was fitted with other weights than {spec.encoder!r} now has. "
                "Fit it again, or name the right `encoder` in its config.json."
            )
        return replace(spec, scorer_hash=hash_file(scorer_file), fitted=name, scorer_file=scorer_file)

    def scorer(self) -> Scorer | None:
        """The scorer that this labeller uses, if any."""
        if not _class_of(self.method).uses_scorer:
            return None
        if self.scorer_file:
            return Scorer.load(self.scorer_file)
        return default_scorer(find_language(self.language), self.weights_id, self.heads)


@lru_cache(maxsize=1)
def load_labeller(spec: LabellerSpec) -> "Labeller":
    """The labeller that a spec stands for. The last one stays loaded, for a worker's next shard.

    Raises:
        InputError: If this machine has another revision of the encoder.
    """
    from kpipe.encoding.encoder import Encoder
    from kpipe.encoding.hardware import Hardware
    from kpipe.encoding.known import known_settings
    from kpipe.encoding.networks import read_heads

    checkpoint = Checkpoint.find(spec.encoder)
    if checkpoint.revision != spec.revision:
        raise InputError(
            f"The encoder {spec.encoder!r} is at {checkpoint.revision} here, not {spec.revision}."
        )
    own = Hardware.detect(int8=spec.method in known_settings(checkpoint.folder).int8_labellers)
    hardware = own if spec.precision == "auto" else Hardware(own.device, spec.precision)
    encoder = _ENCODERS_IN_USE.get((checkpoint, hardware)) or Encoder(checkpoint, hardware)
    _ENCODERS_IN_USE[checkpoint, hardware] = encoder
    options: dict[str, Any] = {"pipeline": spec.pipeline, "language": find_language(spec.language)}
    if spec.heads:
        options["heads"] = read_heads(spec.heads)
    if scorer := spec.scorer():
        options["scorer"] = scorer
    return _class_of(spec.method)(encoder, **options)


def load_by_name(method: str, encoder: str | None, heads: str | None, language: Language) -> "Labeller":
    """`load_labeller`, with this machine's defaults."""
    return load_labeller(LabellerSpec.resolve(method, encoder, heads, language=language))


def check_heads(heads: str) -> str:
    """A list of heads such as `4.0, 3.9` in its standard form, `3.9,4.0`, or an InputError."""
    heads = heads.replace(" ", "")
    if not re.fullmatch(r"\d+\.\d+(,\d+\.\d+)*", heads):
        raise InputError(f"{heads!r} is no list of heads: write layer.head, from 0, as in '3.9,4.0'.")
    return ",".join(sorted(heads.split(",")))


def pipeline_revision(name: str | None, language: Language = ENGLISH) -> str:
    """What a spaCy pipeline's tags depend on: its name and version, or the hash of its folder."""
    if name is None:
        return language.pipeline.name
    if Path(name, "config.cfg").is_file():
        return hash_folder(Path(name))
    try:
        return f"{name}-{metadata.version(name)}"
    except metadata.PackageNotFoundError:
        raise InputError(f"KPIPE_SPACY: {name!r} is no installed spaCy pipeline or folder.") from None


def _class_of(method: str) -> "type[Labeller]":
    if method not in LABELLERS:
        raise unknown("labeller", method, LABELLERS)
    labeller: type[Labeller] = resolve_name(LABELLERS[method])
    return labeller
