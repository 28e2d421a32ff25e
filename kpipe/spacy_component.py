"""Any kpipe model as a spaCy pipeline component: `nlp.add_pipe("kpipe")`."""

from collections.abc import Iterable, Iterator
from itertools import tee

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

_DEFAULTS = {
    "model": "salience",
    "language": "auto",
    "top": 10,
    "min_score": None,
    "vocabulary": None,
    "stop_words": [],
    "seeds": [],
    "titles": "title",
    "spans_key": "keyphrases",
}


@Language.factory("kpipe", default_config=_DEFAULTS, assigns=["doc.spans"])
class KeyphraseComponent:
    """Puts every mention in `doc.spans[spans_key]`, best phrase first, with `attrs["scores"]`.

    A span's label is its type or `KEYPHRASE`, and its id the phrase. It covers whole spaCy tokens.

    Args:
        nlp: The pipeline, which spaCy gives, like `name`.
        model: What `kpipe.load` takes, like `language`.
        top: As in `Extractor.extract`, like `min_score`, `vocabulary`, `stop_words` and `seeds`.
        titles: The extension that holds a document's title, as in `doc._.title`, if there is one.
        spans_key: The name of the group of spans.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> _ = nlp.add_pipe("kpipe", config={"vocabulary": ["wind farm"]})
        >>> doc = nlp("Wind farms feed the power grid.")
        >>> [span.text for span in doc.spans["keyphrases"]]
        ['Wind farms']
    """

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: str,
        language: str,
        top: int | None,
        min_score: float | None,
        vocabulary: list[str] | None,
        stop_words: list[str],
        seeds: list[str],
        titles: str | None,
        spans_key: str,
    ) -> None:
        # spaCy imports this module whenever it starts, so the rest of kpipe waits until here.
        from kpipe.api import load
        from kpipe.extraction.selection import Selection

        self._selection = Selection(
            top,
            min_score=min_score,
            vocabulary=None if vocabulary is None else tuple(vocabulary),
            stop_words=tuple(stop_words),
            seeds=tuple(seeds),
        )
        self._model, self._titles, self._key = load(model, language=language), titles, spans_key

    def __call__(self, doc: Doc) -> Doc:
        """Add the spans to one document."""
        (done,) = self.pipe([doc])
        return done

    def pipe(self, stream: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        """Add the spans to many documents, in batches of the size that the model likes."""
        docs, for_texts, for_titles = tee(stream, 3)
        texts, titles = (doc.text for doc in for_texts), map(self._title_of, for_titles)
        for doc, keyphrases in zip(docs, self._model.stream(texts, self._selection, titles), strict=True):
            mentions = [(found, mention) for found in keyphrases for mention in found.mentions]
            spans = [
                doc.char_span(start, end, kind or "KEYPHRASE", alignment_mode="expand", span_id=found.text)
                for found, (start, end, kind) in mentions
            ]
            scores = [found.score for found, _ in mentions]
            doc.spans[self._key] = SpanGroup(doc, name=self._key, spans=spans, attrs={"scores": scores})  # type: ignore[arg-type]
            yield doc

    def _title_of(self, doc: Doc) -> str | None:
        return getattr(doc._, self._titles) if self._titles and Doc.has_extension(self._titles) else None
