"""Any kpipe model as a spaCy pipeline component: `nlp.add_pipe("kpipe")`."""

from collections.abc import Iterable, Iterator
from itertools import tee

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup


@Language.factory(
    "kpipe", default_config={"model": "salience", "top": 10, "spans_key": "keyphrases"}, assigns=["doc.spans"]
)
class KeyphraseComponent:
    """Puts every mention in `doc.spans[spans_key]`, best phrase first, with `attrs["scores"]`.

    A span's label is its type or `KEYPHRASE`, and its id the phrase. It covers whole spaCy tokens.
    """

    def __init__(self, nlp: Language, name: str, model: str, top: int | None, spans_key: str) -> None:
        # spaCy imports this module whenever it starts, so the rest of kpipe waits until here.
        from kpipe.api import load
        from kpipe.extraction.selection import Selection

        self._selection, self._model, self._key = Selection(top), load(model), spans_key

    def __call__(self, doc: Doc) -> Doc:
        (done,) = self.pipe([doc])
        return done

    def pipe(self, stream: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        docs, read = tee(stream)
        for doc, keyphrases in zip(
            docs, self._model.stream((doc.text for doc in read), self._selection), strict=True
        ):
            mentions = [(found, mention) for found in keyphrases for mention in found.mentions]
            spans = [
                doc.char_span(start, end, kind or "KEYPHRASE", alignment_mode="expand", span_id=found.text)
                for found, (start, end, kind) in mentions
            ]
            scores = [found.score for found, _ in mentions]
            doc.spans[self._key] = SpanGroup(doc, name=self._key, spans=spans, attrs={"scores": scores})  # type: ignore[arg-type]
            yield doc
