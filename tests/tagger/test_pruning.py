from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.loading import load_tokenizer
from kpipe.languages import find_language
from kpipe.tagger.pruning import prune_pieces
from kpipe.text.pieces import Pieces


def test_pruning_keeps_the_pieces_of_the_corpus_and_of_its_alphabet():
    whole = load_tokenizer(Checkpoint.find(find_language("fr").encoders["salience"]))
    forms = [*["réseau", "électrique"] * 200, "Москва"]
    pruned, kept = prune_pieces(whole, forms, whole.get_vocab_size())
    assert pruned.get_vocab_size() == len(kept) < whole.get_vocab_size() / 2
    words = ["Москва", "électrique", "Anticonstitutionnellement", "été"]
    assert kept[Pieces.of_forms(words, pruned).ids].tolist() == Pieces.of_forms(words, whole).ids.tolist()
    assert "<unk>" not in pruned.encode("ประเทศไทย").tokens
