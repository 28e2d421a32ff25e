"""Small inputs, written for the tests: made-up prose, dumps, a brat corpus and a tiny encoder."""

import json
import random
import re
import string
from xml.sax.saxutils import escape

MINILM = "sentence-transformers/all-MiniLM-L6-v2"

MATERIALS = ["copper wire", "carbon fibre", "sea water", "silicon wafers", "granite", "copper wires"]
MATERIALS += ["NaCl", "check-in", "COVID-19", "Gödel", "centres"]
PROCESSES = ["thermal annealing", "laser cutting", "slow cooling", "vacuum distillation", "electrolysis"]
TASKS = ["crack detection", "weather prediction", "image analysis", "bridge design"]
_FORMS = [
    "The team used {Process} on {Material} in {year}.",
    "In {year} we treated {Material} by {Process} for {Task}.",
    "By {year}, {Task} relied on {Material} more than ever.",
    "They wrote about {Task} and about {Process} until {year}.",
]


def annotated_sentence(chance):
    """A sentence, and its spans as (type, start, end)."""
    choices = {"Material": MATERIALS, "Process": PROCESSES, "Task": TASKS, "year": range(1000, 9999)}
    text, spans = "", []
    for i, part in enumerate(re.split(r"[{}]", chance.choice(_FORMS))):
        written = str(chance.choice(choices[part])) if i % 2 else part
        if i % 2 and part != "year":
            spans.append((part, len(text), len(text) + len(written)))
        text += written
    return text, spans


def prose(seed, n_sentences=5):
    chance = random.Random(seed)
    return " ".join(annotated_sentence(chance)[0] for _ in range(n_sentences))


def page(page_id, text, *, title=None, namespace=0, revision=None, extra=""):
    return (
        f"<page><title>{escape(title or f'Page {page_id}')}</title><ns>{namespace}</ns>"
        f"<id>{page_id}</id>{extra}"
        f"<revision><id>{revision or 1000 + page_id}</id><contributor><id>7</id></contributor>"
        f"<text>{escape(text)}</text></revision></page>\n"
    )


def dump(pages, language="en"):
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{language}">\n'
        f"<siteinfo><base>https://wiki.example/wiki/Main_Page</base></siteinfo>\n{''.join(pages)}</mediawiki>\n"
    ).encode()


def write_dump(path, n_pages=30, n_sentences=5, changed=()):
    pages = (page(i, prose(i + 10**6 * (i in changed), n_sentences)) for i in range(1, n_pages + 1))
    path.write_bytes(dump(pages))
    return path


def write_brat(folder):
    """train, dev and test folders. The last test passage repeats a training one."""
    for split, seeds in {"train": range(24), "dev": range(30, 36), "test": [40, 41, 42, 0]}.items():
        (folder / split).mkdir(parents=True)
        for seed in seeds:
            chance, text, lines = random.Random(seed), "", []
            for _ in range(6):
                sentence, spans = annotated_sentence(chance)
                for kind, start, end in spans:
                    offsets = f"{len(text) + start} {len(text) + end}"
                    lines.append(f"T{len(lines) + 1}\t{kind} {offsets}\t{sentence[start:end]}\n")
                text += f"{sentence} "
            (folder / split / f"p{seed}.txt").write_text(text, "utf-8")
            (folder / split / f"p{seed}.ann").write_text("".join(lines), "utf-8")
    # The made-up prose repeats itself, so these are set apart from the labelled text by a rare word.
    fresh = (re.sub(r"\d{4}", "autumn", prose(seed, 4)).replace(".", " there.") for seed in range(100, 130))
    (folder / "train" / "p0.xml").write_text(
        f"<article>{''.join(f'<para>{text}</para>' for text in fresh)}</article>", "utf-8"
    )
    return folder


def write_dataset(path, n_texts=12):
    def row(seed):
        text = prose(seed)
        return {"id": seed, "text": text, "keyphrases": [p for p in (*PROCESSES, *TASKS) if p in text]}

    path.write_text("".join(f"{json.dumps(row(seed))}\n" for seed in range(n_texts)))
    return path


def write_encoder(folder, kind="Bert"):
    """A real two-layer encoder with seeded random weights."""
    import torch
    import transformers
    from tokenizers.implementations import BertWordPieceTokenizer

    words = sorted(set(re.findall(r"[a-z]{2,}", prose(0, 300).lower())))
    letters = list(string.ascii_lowercase + string.digits + string.punctuation)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters), *words]
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
    config = getattr(transformers, f"{kind}Config")(
        vocab_size=len(pieces), pad_token_id=0, initializer_range=0.2, **sizes
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    BertWordPieceTokenizer({piece: i for i, piece in enumerate(pieces)}).save(str(folder / "tokenizer.json"))
    return folder
