import math

import duckdb
import pytest
from scipy import stats

import kpipe
from kpipe.storage.report_terms import term_sections
from tests.corpus.marked import build_corpus

YEARS = [2000 + number // 6 for number in range(60)]
OTHER_TEXTS = ["On [glaciers]."] * 8 + ["On {glaciers} and {things}."]
HAS_TERM = {
    "water": lambda number: True,
    "glaciers": lambda number: number % 3 == 0,
    "sea ice": lambda number: number % 3 == 0 and number % 4 != 0,
    "drones": lambda number: number >= 45 or number == 20,
    "balloons": lambda number: number < 12,
    "granite": lambda number: number % 2 == 0,
}


def document(number):
    text = ", ".join(f"[{term}]" for term, has in HAS_TERM.items() if has(number))
    department = ("Geography", "Physics", "Law")[number % 3]
    columns = {
        "Dept./School": department,
        "year": YEARS[number],
        "tags": [department, "thesis"],
        "note": None,
    }
    return f"Number {number} is on {text}.", columns


@pytest.fixture(scope="module")
def theses(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KPIPE_STORE", str(tmp_path_factory.mktemp("theses")))
        build_corpus("other", [(text, {"Dept./School": "Law", "year": 2000}) for text in OTHER_TEXTS])
        return build_corpus("theses", [document(number) for number in range(60)])


@pytest.fixture(scope="module")
def connection(theses):
    with kpipe.connect(theses.root) as connection:
        yield connection


@pytest.mark.parametrize("field", ["Dept./School", "tags"])
def test_distinctive_terms_are_those_of_a_log_likelihood_test(connection, field):
    glaciers, ice = connection.execute("FROM distinctive_terms('theses', ?)", [field]).fetchall()
    g_squared = stats.chi2_contingency(
        [[15, 5], [0, 40]], correction=False, lambda_="log-likelihood"
    ).statistic
    assert glaciers[:2] == ("Geography", "glaciers")
    assert ice == ("Geography", "sea ice", 15, 0.75, 0, pytest.approx(math.sqrt(g_squared)), 2)


@pytest.mark.parametrize(("macro", "term"), [("rising_terms", "drones"), ("falling_terms", "balloons")])
def test_a_trend_is_that_of_a_mann_whitney_test(connection, macro, term):
    ((found, n_documents, earlier, later, z),) = connection.sql(f"FROM {macro}('theses', 'year')").fetchall()
    years = [[year for i, year in enumerate(YEARS) if HAS_TERM[term](i) == has] for has in (True, False)]
    p_value = stats.mannwhitneyu(*years, use_continuity=False, method="asymptotic").pvalue
    assert (found, n_documents) == (term, len(years[0]))
    assert (earlier, later) == {"drones": (1 / 30, 15 / 30), "balloons": (12 / 30, 0)}[term]
    assert abs(z) == pytest.approx(stats.norm.isf(p_value / 2))


def test_a_document_has_the_terms_that_it_only_ranks_high(connection):
    assert connection.sql("SELECT term, count(*) FROM term_documents('other') GROUP BY term").fetchall() == [
        ("glaciers", 9)
    ]


def test_related_terms_are_found_from_any_variant(connection):
    query = "SELECT term, documents, share, share_elsewhere FROM related_terms('theses', 'Sea Ice')"
    assert connection.sql(query).fetchall() == [("glaciers", 15, 1, 5 / 45)]


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2020", "2020-01-01"),
        ("2020.0", "2020-01-01"),
        ("2020-05", "2020-05-01"),
        ("2020-05-17T10:00:00+02:00", "2020-05-17"),
        ("2020/05/17", "2020-05-17"),
        ("20200517", "2020-05-17"),
        ("1589709600", "2020-05-17"),
        ("1589709600000", "2020-05-17"),
        ("2019-2020", "2019-01-01"),
        ("17 May 2020", "2020-01-01"),
        ("unknown", None),
        ("12", None),
    ],
)
def test_times_are_read_in_their_usual_forms(connection, text, day):
    assert connection.execute("SELECT as_time(?)::DATE::VARCHAR", [text]).fetchall() == [(day,)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("distinctive_terms('thesis', 'year')", "There is no corpus named thesis"),
        ("distinctive_terms('theses', 'Year')", "No document of theses has the field Year"),
        ("rising_terms('theses', 'Year')", "No document of theses has the field Year"),
        ("rising_terms('theses', 'tags')", "The field tags holds no year or date"),
        ("related_terms('thesis', 'water')", "There is no corpus named thesis"),
        ("related_terms('theses', 'wine')", "theses has no term wine"),
    ],
)
def test_a_mistaken_name_is_an_error_and_no_empty_answer(connection, call, message):
    with pytest.raises(duckdb.Error, match=message):
        connection.sql(f"FROM {call}").fetchall()


def test_one_group_or_one_year_sets_nothing_apart(connection):
    for call in ("distinctive_terms('other', 'Dept./School')", "rising_terms('other', 'year')"):
        assert connection.sql(f"FROM {call}").fetchall() == []


def test_the_report_picks_the_fields_of_groups_and_of_time(connection, theses):
    sections = {section.title: section.tables for section in term_sections(connection, theses)}
    assert list(sections) == ["Main terms", "Terms by tags", "Terms by Dept./School", "Trends by year"]
    assert sections["Terms by Dept./School"][0].rows == [("Geography", 20, "glaciers · sea ice")]
    assert [table.rows for table in sections["Trends by year"]] == [
        [("drones", 16, "3.3%", "50.0%")],
        [("balloons", 12, "40.0%", "0.0%")],
    ]


def test_a_build_of_format_1_has_documents_and_terms(old_store, sql):
    assert sql(
        "SELECT corpus, count(*), min(metadata) FROM documents GROUP BY corpus ORDER BY corpus"
    ) == sql("SELECT corpus, documents, '{}' FROM builds ORDER BY corpus")
    assert sql("SELECT corpus, term, documents, mentions FROM terms ORDER BY ALL") == sql(
        "SELECT corpus, term, count(DISTINCT doc_id), sum(mention_count) FROM document_keyphrases "
        "GROUP BY ALL ORDER BY ALL"
    )
    assert sql("SELECT list_sort(variants) FROM terms WHERE corpus = 'wiki' AND term LIKE 'copper%'") == [
        (["copper wire", "copper wires"],)
    ]
    for view in ("documents", "terms", "document_keyphrases"):
        assert sql(f"SELECT * EXCLUDE (corpus) FROM {view} ORDER BY ALL") == sql(
            f"FROM all_{view} ORDER BY ALL"
        )
