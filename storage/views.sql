-- catalog.py fills in the placeholders in capitals. terms.sql runs first, and leaves four views to be replaced.

-- Making a view lists its files. So the views are made over the empty artefacts alone, and the last
-- statement turns them to all: opening a large store then takes no longer than opening a small one.
CREATE MACRO files_of(kind, name) AS '$STORE/artifacts/' || kind || '/key=-/' || name;

CREATE MACRO key_of(file) AS substr(parse_path(file)[-2], length('key=') + 1);

-- The store's records. `record` is NULL where a file is not JSON.

CREATE MACRO json_files(pattern) AS TABLE
SELECT filename AS file, try(decode(content)::JSON) AS record FROM read_blob(pattern);

CREATE MACRO fail_on(fault) AS
CASE WHEN fault IS NULL THEN true ELSE error(fault || '. See `kpipe verify`.') END;

CREATE MACRO manifest_files(kind_pattern) AS TABLE
SELECT
    parse_path(file)[-3] AS folder_kind, key_of(file) AS folder_key, manifest,
    CASE WHEN manifest.key IS DISTINCT FROM folder_key OR manifest.files IS NULL OR manifest.inputs IS NULL
        THEN file || ' is damaged' END AS fault
FROM (
    SELECT file, from_json(record, '$MANIFEST') AS manifest FROM json_files(files_of(kind_pattern, 'manifest.json'))
);

CREATE MACRO manifests(kind_pattern) AS TABLE
SELECT unnest(manifest) FROM manifest_files(kind_pattern) WHERE fail_on(fault);

-- Names

CREATE MACRO pointers(space_pattern) AS TABLE
SELECT
    parse_path(file)[-2] AS space, parse_filename(file, true) AS name, record ->> 'key' AS key,
    from_json(record -> 'history', '[{"key": "VARCHAR", "named_at": "TIMESTAMP"}]') AS history,
    CASE WHEN key IS NULL OR history[-1].key IS DISTINCT FROM key THEN file || ' is damaged' END AS fault
FROM json_files('$STORE/names/' || space_pattern || '/*.json');

CREATE MACRO names_in(space_pattern) AS TABLE
SELECT space, name, entry.key AS artifact_id, entry.key = key AS is_current, entry.named_at
FROM (SELECT space, name, key, unnest(history) AS entry FROM pointers(space_pattern) WHERE fail_on(fault));

CREATE VIEW names AS FROM names_in('*');

CREATE OR REPLACE VIEW corpora AS SELECT name AS corpus, key AS build_id FROM pointers('corpus') WHERE fail_on(fault);

-- Whether artefacts have the Parquet files that their manifests list. `fault` is NULL where they do.

CREATE MACRO parquet_faults(kind) AS TABLE
WITH
    stored AS (SELECT folder_key AS key, fault, json_keys(manifest.files) AS names FROM manifest_files(kind)),
    listed AS (SELECT key, unnest(names) AS name, true AS is_listed FROM stored),
    found AS (SELECT key_of(file) AS key, parse_filename(file) AS name, file FROM glob(files_of(kind, '*.parquet'))),
    of_files AS (
        SELECT key, min(CASE
            WHEN file IS NULL THEN 'artifacts/' || kind || '/key=' || key || '/' || name || ' is missing'
            WHEN is_listed IS NULL THEN file || ' is not in a manifest.json'
        END) AS fault
        FROM listed FULL JOIN found USING (key, name) WHERE key <> '-' AND name LIKE '%.parquet' GROUP BY key
    )
SELECT key, names, coalesce(stored.fault, of_files.fault) AS fault FROM stored FULL JOIN of_files USING (key);

-- The fault of a needed artefact, after a left join to the above. Materialise that join: under a LIMIT, DuckDB
-- may stop matching early and still pass on the rest as unmatched, which would look like missing artefacts.
CREATE MACRO fault_of(kind, needed_key, found_key, fault) AS
CASE WHEN found_key IS NULL THEN 'artifacts/' || kind || '/key=' || needed_key || '/manifest.json is missing'
ELSE fault END;

-- A build of format 1 has no index: no files of documents or terms, and no `term` beside its phrases.
CREATE MACRO has_index(file_names) AS 'terms-000000.parquet' IN file_names;

CREATE MACRO current_builds() AS TABLE
WITH found AS MATERIALIZED (
    SELECT name, pointer.key, names, coalesce(pointer.fault, fault_of('build', pointer.key, build.key, build.fault)) AS fault
    FROM pointers('corpus') AS pointer LEFT JOIN parquet_faults('build') AS build ON build.key = pointer.key
)
SELECT name AS corpus, key AS build_id, has_index(names) AS is_indexed FROM found WHERE fail_on(fault);

CREATE MACRO all_builds() AS TABLE
SELECT key AS build_id, has_index(names) AS is_indexed FROM parquet_faults('build') WHERE fail_on(fault);

-- Labels. The all_ views hold every build; the others, each corpus's current one.

CREATE MACRO sentence_rows() AS TABLE
SELECT
    key AS build_id, doc_id, title, url, revision_id, sentence_id, text, words, labels, weights,
    tags, position, doc_offset, mentions, coalesce(candidates, mentions) AS candidates, labelled_in
FROM ($SENTENCE_FILES);

CREATE MACRO mention_rows(list_column) AS TABLE
SELECT
    build_id, doc_id, sentence_id, text[mention.start_char + 1 : mention.end_char] AS phrase,
    mention.start_char, mention.end_char, mention.score, mention.stem, mention IN mentions AS is_accepted
FROM (SELECT build_id, doc_id, sentence_id, text, mentions, unnest(list_column) AS mention FROM sentence_rows());

CREATE MACRO keyphrase_rows() AS TABLE SELECT * EXCLUDE (is_accepted) FROM mention_rows(mentions);

-- A build of format 1 accepted all that it ranked.
CREATE MACRO document_keyphrase_rows() AS TABLE
SELECT key AS build_id, * EXCLUDE (key, stem) REPLACE (coalesce(is_accepted, true) AS is_accepted)
FROM ($DOCUMENT_PHRASE_FILES);

CREATE VIEW all_sentences AS SELECT found.* FROM sentence_rows() AS found JOIN all_builds() USING (build_id);

CREATE VIEW all_keyphrases AS SELECT found.* FROM keyphrase_rows() AS found JOIN all_builds() USING (build_id);

CREATE VIEW sentences AS
SELECT corpus, found.* EXCLUDE (mentions, candidates)
FROM sentence_rows() AS found JOIN current_builds() USING (build_id);

CREATE VIEW keyphrases AS
SELECT corpus, found.* FROM keyphrase_rows() AS found JOIN current_builds() USING (build_id);

CREATE VIEW candidates AS
SELECT corpus, found.* FROM mention_rows(candidates) AS found JOIN current_builds() USING (build_id);

-- The index. `builds` names a table of `corpus`, `build_id` and `is_indexed`: only those builds are opened.

-- Without an index, phrases are joined as they are read: by case, accents, hyphens and regular English plurals.
CREATE MACRO rough_key(phrase) AS
regexp_replace(
    regexp_replace(regexp_replace(strip_accents(lower(phrase)), 'ies\b', 'y', 'g'), '(\w\w[^\Wsu])s\b', '\1', 'g'),
    '[-\s]', '', 'g'
);

-- Such a build's scores are no probabilities, so a term's score comes from its ranks.
CREATE MACRO rough_terms(builds) AS TABLE
WITH spellings AS (
    SELECT
        corpus, build_id, phrase, list(doc_id) AS doc_ids, sum(mention_count) AS mentions,
        sum(1 / rank) AS weight, count(*) FILTER (rank <= 10) AS n_top, count(*) AS n
    FROM document_keyphrase_rows() JOIN query_table(builds) USING (build_id)
    WHERE is_accepted AND NOT is_indexed GROUP BY ALL
)
SELECT
    corpus, build_id, rough_key(phrase) AS key, arg_max(phrase, (n, phrase)) AS term,
    list(phrase ORDER BY n DESC, phrase DESC) AS variants, list_unique(flatten(list(doc_ids)))::BIGINT AS documents,
    sum(mentions)::BIGINT AS mentions, round(sum(weight) * sum(n_top) / sum(n), 9) AS score
FROM spellings GROUP BY corpus, build_id, key;

CREATE MACRO terms_of(builds) AS TABLE
SELECT corpus, build_id, found.* EXCLUDE (key) FROM ($TERM_FILES) AS found JOIN query_table(builds) ON build_id = key
UNION ALL
SELECT * EXCLUDE (key) FROM rough_terms(builds);

CREATE MACRO document_keyphrases_of(builds) AS TABLE
SELECT phrases.* EXCLUDE (key) REPLACE (coalesce(phrases.term, rough.term, phrase) AS term)
FROM (
    SELECT corpus, found.*, CASE WHEN NOT is_indexed THEN rough_key(phrase) END AS key
    FROM document_keyphrase_rows() AS found JOIN query_table(builds) USING (build_id)
) AS phrases
LEFT JOIN rough_terms(builds) AS rough USING (corpus, build_id, key);

CREATE MACRO documents_of(builds) AS TABLE
SELECT corpus, build_id, doc_id, title, url, language, metadata::JSON AS metadata
FROM ($DOCUMENT_FILES) JOIN query_table(builds) ON build_id = key
UNION ALL
SELECT DISTINCT corpus, build_id, doc_id, title, url, 'en', '{}'::JSON
FROM sentence_rows() JOIN query_table(builds) USING (build_id) WHERE NOT is_indexed;

CREATE OR REPLACE VIEW documents AS
WITH chosen AS NOT MATERIALIZED (FROM current_builds()) FROM documents_of('chosen');

CREATE OR REPLACE VIEW document_keyphrases AS
WITH chosen AS NOT MATERIALIZED (FROM current_builds()) FROM document_keyphrases_of('chosen');

CREATE OR REPLACE VIEW terms AS
WITH chosen AS NOT MATERIALIZED (FROM current_builds()) FROM terms_of('chosen');

CREATE VIEW all_documents AS
WITH chosen AS NOT MATERIALIZED (SELECT '' AS corpus, * FROM all_builds())
SELECT * EXCLUDE (corpus) FROM documents_of('chosen');

CREATE VIEW all_document_keyphrases AS
WITH chosen AS NOT MATERIALIZED (SELECT '' AS corpus, * FROM all_builds())
SELECT * EXCLUDE (corpus) FROM document_keyphrases_of('chosen');

CREATE VIEW all_terms AS
WITH chosen AS NOT MATERIALIZED (SELECT '' AS corpus, * FROM all_builds())
SELECT * EXCLUDE (corpus) FROM terms_of('chosen');

-- Provenance

CREATE VIEW artifacts AS
SELECT
    key AS artifact_id, kind, version::INTEGER AS version, content AS content_hash, parameters, notes, counts,
    environment, bytes, run_id, created_at::TIMESTAMP AS created_at, seconds,
    'artifacts/' || kind || '/key=' || key AS path
FROM manifests('*');

CREATE VIEW lineage AS
SELECT
    key AS artifact_id, kind, input.role, input.key AS input_id, input.kind AS input_kind,
    input.content AS input_hash
FROM (SELECT key, kind, unnest(inputs) AS input FROM manifests('*'));

-- The manifest of all that a name has pointed at and that is still there. A current one must be.
CREATE MACRO named(space, kind_pattern) AS TABLE
WITH found AS MATERIALIZED (FROM names_in(space) LEFT JOIN manifest_files(kind_pattern) ON folder_key = artifact_id)
SELECT name, is_current, unnest(manifest) FROM found
WHERE (is_current OR folder_key IS NOT NULL) AND fail_on(fault_of(kind_pattern, artifact_id, folder_key, fault));

CREATE VIEW builds AS
SELECT
    name AS corpus, key AS build_id, is_current,
    coalesce(notes ->> '$$.labeller.fitted', parameters ->> '$$.labeller.method') AS labeller,
    notes ->> '$$.labeller.encoder' AS encoder,
    (counts ->> 'documents')::BIGINT AS documents, (counts ->> 'sentences')::BIGINT AS sentences,
    (counts ->> 'keyphrases')::BIGINT AS keyphrases, run_id, created_at::TIMESTAMP AS created_at
FROM named('corpus', 'build');

CREATE VIEW drops AS
SELECT name AS corpus, key AS build_id, unnest(drops, recursive := true)
FROM named('corpus', 'build') WHERE is_current;

CREATE VIEW models AS
SELECT
    name, key AS model_id, is_current, kind, parameters, bytes, run_id, created_at::TIMESTAMP AS created_at,
    'artifacts/' || kind || '/key=' || key AS path
FROM named('model', '*');

-- A model holds the figures of its training. Other artefacts hold figures that name their model.
CREATE VIEW metrics AS
WITH
    trained AS (FROM named('model', '*')),
    measured AS (
        SELECT
            manifest.kind, manifest.key, manifest.run_id, manifest.created_at, manifest.inputs,
            unnest(manifest.metrics) AS figure
        FROM (FROM manifest_files('*') WHERE folder_kind IN ('evaluation', 'reference', 'calibration'))
        WHERE fail_on(fault)
    ),
    -- An evaluation under a trained model's name counts only if it was made from what the name means now.
    judged AS (
        SELECT measured.*, CASE
            WHEN measured.kind <> 'evaluation' THEN true
            WHEN trained.name IS NOT NULL THEN trained.content IN [used.content FOR used IN measured.inputs]
            ELSE 'stored' NOT IN [used.role FOR used IN measured.inputs]
        END AS is_of_current_model
        FROM measured LEFT JOIN trained ON trained.name = figure.model AND trained.is_current
    ),
    figures AS (
        SELECT name AS model, unnest(metrics) AS figure, kind, key, run_id, created_at, is_current FROM trained
        UNION ALL
        SELECT
            figure.model, figure, kind, key, run_id, created_at,
            is_of_current_model AND created_at = max(created_at) OVER (
                PARTITION BY figure.model, figure.dataset, figure.metric, is_of_current_model
            )
        FROM judged
    )
SELECT
    model, figure.dataset, figure.metric, figure.value, figure.low, figure.high, figure.step::INTEGER AS step,
    kind, key AS artifact_id, run_id, created_at::TIMESTAMP AS created_at, is_current
FROM figures;

CREATE VIEW accepted_phrases AS
WITH
    inputs AS (SELECT name, unnest(inputs) AS input FROM named('model', '*') WHERE is_current),
    found AS MATERIALIZED (
        SELECT name, input.key, fault_of('round', input.key, round.key, fault) AS fault
        FROM (FROM inputs WHERE input.kind = 'round') LEFT JOIN parquet_faults('round') AS round ON round.key = input.key
    ),
    rounds AS (SELECT name, key FROM found WHERE fail_on(fault))
SELECT name AS model, accepted.* EXCLUDE (key) FROM ($ACCEPTED_FILES) AS accepted JOIN rounds USING (key);

CREATE VIEW runs AS
SELECT
    parse_filename(file, true) AS run_id, run.flow, coalesce(run.state, 'unknown') AS state,
    CASE WHEN run.state IS NULL THEN file || ' is damaged.' ELSE run.error END AS error,
    run.parameters, run.started_at, run.finished_at
FROM (
    SELECT file, from_json(record, '{
        "flow": "VARCHAR", "state": "VARCHAR", "error": "VARCHAR", "parameters": "JSON",
        "started_at": "TIMESTAMP", "finished_at": "TIMESTAMP"}') AS run
    FROM json_files('$STORE/runs/*.json')
);

CREATE OR REPLACE MACRO files_of(kind, name) AS '$STORE/artifacts/' || kind || '/*/' || name;
