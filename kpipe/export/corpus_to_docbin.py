"""A corpus as spaCy's DocBin."""

import srsly
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from kpipe.export.bio import word_starts
from kpipe.export.parts import Part


def write(part: Part) -> None:
    """Write `SPLIT/NUMBER.spacy`: a Doc for each row, with its phrases in `spans["keyphrases"]`."""
    # Or spaCy has every installed package searched for plug-ins, three times for each Doc.
    srsly.msgpack_encoders.entry_points = False
    vocabulary, docs = Vocab(), DocBin(["ORTH"], store_user_data=True)
    ids = part.table.select(["doc_id"] if part.holds_documents else ["doc_id", "sentence_id"]).to_pylist()
    for (text, words, mentions), of_row in zip(part.rows("text", "words", "mentions"), ids, strict=True):
        doc = Doc(vocabulary, *_tokens_and_spaces(text, words), user_data=of_row)
        spans = (doc.char_span(each["start_char"], each["end_char"], "KEYPHRASE") for each in mentions)
        doc.spans["keyphrases"] = [span for span in spans if span is not None]
        docs.add(doc)
    part.path.mkdir(exist_ok=True)
    docs.to_disk(part.path / f"{part.number:05}.spacy")


def _tokens_and_spaces(text: str, words: list[str]) -> tuple[list[str], list[bool]]:
    """As spaCy holds a text: a token may have one space after it, and any other gap is a token too."""
    starts = word_starts(text, words)
    tokens = [text[: starts[0]]] if starts[0] else []
    spaces = [False] if tokens else []
    for word, start, next_start in zip(words, starts, [*starts[1:], len(text)], strict=True):
        gap = text[start + len(word) : next_start]
        tokens.append(word)
        spaces.append(gap.startswith(" "))
        if rest := gap.removeprefix(" "):
            tokens.append(rest)
            spaces.append(False)
    return tokens, spaces
