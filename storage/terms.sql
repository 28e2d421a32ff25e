-- Questions about a corpus's terms. docs/sql.md explains them.
--
-- All count a term's `term_documents`, and give `z`: by how many standard deviations the
-- counts depart from chance. A rare term cannot reach a high `z`, however lopsided its few documents are.

-- Making a macro checks it against all that it reads. Over these stand-ins, which views.sql then replaces,
-- that takes a third of the time, and every connection has to wait for it.
CREATE VIEW corpora AS SELECT '' AS corpus;
CREATE VIEW documents AS SELECT '' AS corpus, '' AS doc_id, '{}'::JSON AS metadata;
CREATE VIEW document_keyphrases AS SELECT '' AS corpus, '' AS doc_id, '' AS term, true AS is_accepted, 1 AS rank;
CREATE VIEW terms AS SELECT '' AS corpus, '' AS term, [''] AS variants, 0 AS documents;

-- An abstract accepts only a few phrases, which is too little for terms to meet. So its ten best count too.
CREATE MACRO term_documents(corpus_name) AS TABLE
SELECT DISTINCT doc_id, term
FROM document_keyphrases SEMI JOIN (SELECT term FROM terms WHERE corpus = corpus_name) USING (term)
WHERE corpus = corpus_name AND (is_accepted OR rank <= 10);

CREATE MACRO corpus_fault(corpus_name) AS
CASE WHEN corpus_name NOT IN (SELECT corpus FROM corpora) THEN 'There is no corpus named ' || corpus_name END;

CREATE MACRO refuse(fault) AS CASE WHEN fault IS NULL THEN true ELSE error(fault || '.') END;

-- Each document's values of a metadata field, as text. A list gives one for each item, and a blank none.
CREATE MACRO field_values(corpus_name, field_name) AS TABLE
WITH
    cells AS (
        SELECT doc_id, metadata -> ('/' || replace(replace(field_name, '~', '~0'), '/', '~1')) AS cell
        FROM documents WHERE corpus = corpus_name
    ),
    items AS (
        SELECT doc_id, unnest(CASE WHEN json_type(cell) = 'ARRAY' THEN cell ->> '$[*]' ELSE [cell ->> '$'] END) AS value
        FROM cells
    )
SELECT DISTINCT doc_id, value FROM items WHERE trim(value) <> ''
-- No row comes from here. It only makes a mistaken name an error, where there would be an empty answer.
UNION ALL
SELECT NULL, NULL FROM (SELECT count(cell) AS n_cells FROM cells)
WHERE NOT refuse(coalesce(
    corpus_fault(corpus_name),
    CASE WHEN n_cells = 0 THEN 'No document of ' || corpus_name || ' has the field ' || field_name END
));

-- Dunning's log-likelihood ratio (G²) for a 2×2 table, as a signed square root, which reads like a z-score.
-- Of `n` documents, `n_first` have one property, `n_second` another, and `n_both` have both.
CREATE MACRO x_log_x(x) AS CASE WHEN x > 0 THEN x * ln(x::DOUBLE) ELSE 0 END;

CREATE MACRO association_z(n_both, n_first, n_second, n) AS
sign(n_both * n - n_first * n_second) * sqrt(greatest(0, 2 * (
    x_log_x(n_both) + x_log_x(n_first - n_both) + x_log_x(n_second - n_both)
    + x_log_x(n - n_first - n_second + n_both) + x_log_x(n)
    - x_log_x(n_first) - x_log_x(n - n_first) - x_log_x(n_second) - x_log_x(n - n_second)
)));

CREATE MACRO distinctive_terms(corpus_name, field_name, min_documents := 3, min_z := 2.5) AS TABLE
WITH
    members AS (FROM field_values(corpus_name, field_name)),
    uses AS (FROM term_documents(corpus_name) SEMI JOIN members USING (doc_id)),
    in_groups AS (
        SELECT value, term, count(*) AS documents FROM uses JOIN members USING (doc_id)
        GROUP BY ALL HAVING documents >= min_documents
    )
SELECT
    value, term, documents, documents / n_group AS share,
    (n_term - documents) / nullif(n - n_group, 0) AS share_elsewhere,
    association_z(documents, n_group, n_term, n) AS z,
    row_number() OVER (PARTITION BY value ORDER BY z DESC, term) AS rank
FROM in_groups
JOIN (SELECT value, count(*) AS n_group FROM members GROUP BY value) USING (value)
JOIN (SELECT term, count(*) AS n_term FROM uses GROUP BY term) USING (term)
CROSS JOIN (SELECT count(DISTINCT doc_id) AS n FROM members)
WHERE z >= min_z ORDER BY n_group DESC, value, rank;

CREATE MACRO related_terms(corpus_name, any_variant, min_documents := 3, min_z := 2.5) AS TABLE
WITH
    uses AS (FROM term_documents(corpus_name)),
    matches AS (
        SELECT term, documents, term = any_variant AS is_exact FROM terms
        WHERE corpus = corpus_name AND lower(any_variant) IN [lower(variant) FOR variant IN variants]
    ),
    asked AS (
        FROM (SELECT arg_max(term, (is_exact, documents, term)) AS asked_term FROM matches)
        WHERE refuse(coalesce(
            corpus_fault(corpus_name),
            CASE WHEN asked_term IS NULL THEN corpus_name || ' has no term ' || any_variant END
        ))
    ),
    members AS (SELECT doc_id, true AS is_member FROM uses JOIN asked ON term = asked_term),
    counted AS (
        SELECT term, count(is_member) AS documents, count(*) AS n_term
        FROM uses LEFT JOIN members USING (doc_id) GROUP BY term HAVING documents >= min_documents
    )
SELECT
    term, documents, documents / n_group AS share, (n_term - documents) / nullif(n - n_group, 0) AS share_elsewhere,
    association_z(documents, n_group, n_term, n) AS z
FROM counted, asked, (SELECT count(*) AS n_group FROM members),
    (SELECT count(*) AS n FROM documents WHERE corpus = corpus_name)
WHERE term <> asked_term AND z >= min_z ORDER BY z DESC, term;

-- An ISO date or month, or Unix time in seconds or milliseconds. Failing those, a year anywhere in the text.
CREATE MACRO as_time(text) AS coalesce(
    CASE
        WHEN regexp_matches(text, '^\d{4}[-/]')
            THEN coalesce(try_cast(text AS TIMESTAMP), try_cast(text || '-01' AS TIMESTAMP))
        WHEN regexp_full_match(text, '\d{8}') THEN try_strptime(text, '%Y%m%d')
        WHEN regexp_full_match(text, '\d{9,10}') THEN epoch_ms(1000 * try_cast(text AS BIGINT))
        WHEN regexp_full_match(text, '-?\d{11,13}') THEN epoch_ms(try_cast(text AS BIGINT))
    END,
    try_cast(regexp_extract(text, '\b[12]\d{3}\b') || '-01-01' AS TIMESTAMP)
);

-- The Mann-Whitney test: do a term's documents come later, or earlier, than the others? It uses only the
-- order of the times, so a few very old documents, or a mistyped year, do not sway it.
CREATE MACRO term_trends(corpus_name, field_name, min_documents := 5) AS TABLE
WITH
    times AS (
        SELECT doc_id, min(as_time(trim(value))) AS time FROM field_values(corpus_name, field_name)
        GROUP BY doc_id HAVING time IS NOT NULL
    ),
    -- From -1 for the first document to 1 for the last. Documents of the same time share their mean.
    places AS (
        SELECT doc_id, (rank() OVER (ORDER BY time) - rank() OVER (ORDER BY time DESC)) / count(*) OVER () AS place
        FROM times
    ),
    overall AS (
        FROM (SELECT count(*) AS n, count(*) FILTER (place > 0) AS n_later, var_samp(place) AS variance FROM places)
        WHERE refuse(CASE WHEN n = 0 THEN 'The field ' || field_name || ' holds no year or date' END)
    ),
    counted AS (
        SELECT term, count(*) AS documents, count(*) FILTER (place > 0) AS later, sum(place) AS total
        FROM term_documents(corpus_name) JOIN places USING (doc_id) GROUP BY term
        HAVING documents >= min_documents
    )
SELECT
    term, documents, (documents - later) / (n - n_later) AS earlier_share, later / nullif(n_later, 0) AS later_share,
    coalesce(total / nullif(sqrt(variance * documents * (1 - documents / n)), 0), 0) AS z
FROM counted, overall;

CREATE MACRO rising_terms(corpus_name, field_name, min_documents := 5, min_z := 2.5) AS TABLE
FROM term_trends(corpus_name, field_name, min_documents := min_documents) WHERE z >= min_z ORDER BY z DESC, term;

CREATE MACRO falling_terms(corpus_name, field_name, min_documents := 5, min_z := 2.5) AS TABLE
FROM term_trends(corpus_name, field_name, min_documents := min_documents) WHERE z <= -min_z ORDER BY z, term;
