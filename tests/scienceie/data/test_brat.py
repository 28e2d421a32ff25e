import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpipe.errors import InputError
from kpipe.scienceie.data.brat import Span, parse_spans

TEXT = "Laser cutting of thin steel"


def test_relations_notes_repeats_and_fragments_are_ordinary():
    lines = [
        "T1\tProcess 0 13\tLaser cutting",
        "T2\tTask 0 13\tLaser cutting",
        "*\tSynonym-of T1 T2",
        "R1\tHyponym-of Arg1:T1 Arg2:T3",
        "#1\tAnnotatorNotes T1\tsure",
        "",
        "T3\tMaterial 17 21;22 27\tthin steel",
    ]
    assert parse_spans("\r\n".join(lines), TEXT, "a.ann") == (
        Span(0, 13, "Process"),
        Span(17, 27, "Material"),
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T2\tTask 22 99\tsteel", "outside the text"),
        ("T2\tTask 0 5\tsteel", "'steel'.*'Laser'"),
        ("T2\tTask 5 5\t", "does not end after"),
        ("steel", "not a brat"),
    ],
)
def test_a_bad_line_is_named(line, cause):
    with pytest.raises(InputError, match=f"a.ann, line 2: .*{cause}"):
        parse_spans(f"T1\tTask 0 5\tLaser\n{line}\n", TEXT, "a.ann")


@given(
    st.lists(
        st.sampled_from(["T1\t", "Task ", "0", "5", "13", " ", ";", "\t", "\n", "\r", "Laser", "٣", "-"])
    ).map("".join)
)
def test_any_annotations_give_spans_within_the_text_or_an_input_error(annotations):
    try:
        spans = parse_spans(annotations, TEXT, "a.ann")
    except InputError:
        return
    assert all(0 <= span.start < span.end <= len(TEXT) for span in spans)
