"""A trained tagger. It runs in numpy, so it starts in a fraction of the time that torch takes."""

from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save
from tokenizers import Tokenizer

from kpipe.errors import InputError
from kpipe.extraction.extractor import Extractor
from kpipe.extraction.formula import formula_scores
from kpipe.extraction.model_folders import read_config, write_config
from kpipe.extraction.phrases import Phrases, Ranking
from kpipe.extraction.scorer import SCORER_FILE, Evidence, Scorer
from kpipe.extraction.spans import join_runs
from kpipe.extraction.symbols import Symbols
from kpipe.languages import ENGLISH, Language, find_language
from kpipe.system.extra_workers import map_with_extra_workers
from kpipe.system.parallel import map_on_threads
from kpipe.system.threads import blas_on_one_thread
from kpipe.tagger.form_table import FormTable
from kpipe.tagger.lstm import BiLSTM
from kpipe.tagger.outputs import CLASSES, KEYWORD, LOG_WEIGHT, NOUN, SIGNALS
from kpipe.text.arrays import Floats, Ints, ranges
from kpipe.text.pieces import Pieces
from kpipe.text.windows import cut_windows, length_batches
from kpipe.text.words import Words

WINDOW_WORDS = 64
_BATCH_WORDS = 16_384  # fewer than a `FormTable` has rows
_BATCH_WINDOWS = 1024


class _Source(NamedTuple):
    """The folder that a tagger was read from, with the size and time that its weights' files had."""

    folder: Path
    stamps: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, folder: Path) -> "_Source":
        files = map(Path.stat, sorted(folder.glob("*.safetensors")))
        return cls(folder.resolve(), tuple((file.st_size, file.st_mtime_ns) for file in files))


class Tagger(Extractor):
    """A BiLSTM that stands in for its teacher's encoder and for spaCy.

    Args:
        weights: Those of a `TaggerNetwork`, and the `piece_signals` of a scorer that reads any.
        tokenizer: The word pieces that its vectors are for.
        scorer: Its teacher's. Without one, phrases are the runs of its keywords, scored by a formula.
        language: The language of the corpus that it learned from.
    """

    chunk_characters = 80_000

    def __init__(
        self,
        weights: dict[str, Floats],
        tokenizer: Tokenizer,
        scorer: Scorer | None = None,
        language: Language = ENGLISH,
    ) -> None:
        self.scorer, self.language, self.reads_titles = scorer, language, scorer is not None
        self._weights, self._tokenizer = weights, tokenizer
        self._source: _Source | None = None
        self._lstm = BiLSTM(weights)
        self._form_table = FormTable(weights, self._lstm, tokenizer, language)

    @classmethod
    def load(cls, folder: Path) -> "Tagger":
        """Read a folder that `save` wrote.

        Raises:
            InputError: If a file is missing or damaged.
        """
        language = find_language(read_config(folder).get("language", ENGLISH.code))
        try:
            source = _Source.of(folder)
            weights = load_file(folder / "model.safetensors")
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            has_scorer = len(weights["output.bias"]) > CLASSES.start
            scorer = Scorer.load(folder / SCORER_FILE) if has_scorer else None
            tagger = cls(weights, tokenizer, scorer, language)
        except Exception as error:  # tokenizers raises nothing narrower
            raise InputError(f"The tagger in {folder} is incomplete or damaged: {error}") from error
        tagger._source = source
        return tagger

    def save(self, folder: Path) -> None:
        """Write its files into a folder that exists."""
        (folder / "model.safetensors").write_bytes(save(self._weights))  # `save_file` hides it from others
        self._tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        if self.scorer:
            self.scorer.save(folder / SCORER_FILE)
        write_config(folder, "tagger", language=self.language.code)

    def rank(self, texts: list[str]) -> Ranking:
        """The scored phrases of a few texts."""
        with blas_on_one_thread():
            return self._rank(Words.split(texts, self.language))

    def _rank(self, words: Words) -> Ranking:
        outputs, spelling = self.read(words)
        if self.scorer is None:
            return _rank_keyword_runs(words, outputs)
        evidence = Evidence(np.exp(outputs[:, LOG_WEIGHT]), outputs[:, SIGNALS].clip(-1, 1), spelling)
        return self.scorer.rank(words, outputs[:, CLASSES].argmax(1), evidence, self.vocabulary)

    def rank_chunks(self, chunks: Iterator[list[str]]) -> Iterator[Ranking]:
        """`rank` for each chunk, in order, on all cores.

        Half of the work holds Python's lock, so other processes gain more than threads. They read the
        tagger from its folder; a vocabulary would have to be sent with each chunk.
        """
        if self._source is None or self.vocabulary:
            return map_on_threads(self.rank, chunks)
        in_worker = partial(_rank_in_worker, self._source)
        return map_with_extra_workers(self.rank, chunks, in_worker=in_worker, first_item=[""])

    def form_vectors(self, forms: list[str]) -> Floats:
        """The mean of each spelling's word-piece vectors."""
        return Pieces.of_forms(forms, self._tokenizer).mean(self._weights["pieces"])

    def read(self, words: Words) -> tuple[Floats, Floats]:
        """For each word, what `TaggerNetwork` gives (see `kpipe.tagger.outputs`) and its spelling signals."""
        spelling = np.empty((len(words), self.scorer.n_signals if self.scorer else 0), np.float32)
        outputs = np.empty((len(words), len(self._weights["output.bias"])), np.float32)
        cuts = cut_windows(words, WINDOW_WORDS)
        for batch in length_batches(np.diff(cuts), _BATCH_WORDS, _BATCH_WINDOWS):
            lengths = cuts[batch + 1] - cuts[batch]
            own_words = ranges(cuts[batch], lengths)
            outputs[own_words], spelling[own_words] = self._read_windows(words, own_words, lengths)
        return outputs, spelling

    def _read_windows(self, words: Words, own_words: Ints, lengths: Ints) -> tuple[Floats, Floats]:
        forms, form_ids = np.unique(words.form_ids[own_words], return_inverse=True)
        table, of_forms = self._form_table.look_up([words.forms[form] for form in forms.tolist()])
        rows = of_forms[form_ids]
        return self._lstm(table.gate_inputs, rows, lengths), table.signals.take(rows, axis=0)


def _rank_in_worker(source: _Source, texts: list[str]) -> Ranking:
    """What only the scores needed is half of a ranking's bytes, and is not sent back."""
    ranking = _load_unchanged(source).rank(texts)
    for part in (ranking.phrases, ranking.phrases.words):
        for name, attribute in vars(type(part)).items():
            if isinstance(attribute, cached_property):
                vars(part).pop(name, None)
    return ranking


@lru_cache(maxsize=2)
def _load_unchanged(source: _Source) -> Tagger:
    tagger = Tagger.load(source.folder)
    if _Source.of(source.folder) != source:
        raise InputError(f"The tagger in {source.folder} has been replaced since it was loaded.")
    return tagger


def _rank_keyword_runs(words: Words, outputs: Floats) -> Ranking:
    """Runs of keywords that end in a noun, or in a number that belongs to one, as in "Apollo 11"."""
    is_keyword = (outputs[:, KEYWORD] > 0) & words.is_content
    is_noun = is_keyword & (outputs[:, NOUN] > 0)
    is_number = Symbols(words, np.zeros(len(words), np.int64)).are("+") & np.roll(is_noun, 1)
    phrases = Phrases(words, join_runs(words, is_keyword | is_number, is_noun | is_number))
    sureness = phrases.mean(0.5 + 0.5 * np.tanh(outputs[:, KEYWORD] / 2))
    return Ranking(phrases, formula_scores(phrases, np.exp(outputs[:, LOG_WEIGHT])) * sureness)
