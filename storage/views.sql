-- Making a view lists its files. So the views are made over the empty artefacts alone, and the last
-- statement turns them to all: opening a large store then takes no longer than opening a small one.
CREATE MACRO files_of(kind, name) AS '$STORE/artifacts/' || kind || '/key=-/' || name;

-- Names

CREATE VIEW names AS
WITH pointers AS (
    SELECT parse_path(filename)[-2] AS space, from_json(content, '{
        "name": "VARCHAR", "key": "VARCHAR",
        "history": [{"key": "VARCHAR", "named_at": "TIMESTAMP"}]}') AS pointer
    FROM read_text('$STORE/names/*/*.json')
)
SELECT space, pointer.name, entry.key AS artifact_id, entry.key = pointer.key AS is_current, entry.named_at
FROM pointers, unnest(pointer.history) AS entries (entry);

-- Labels. The all_ views hold every build; the others, each corpus's current one.
-- They claim to be huge, so that a join looks up the names first and opens only those builds.

CREATE VIEW all_sentences AS
SELECT
    key AS build_id, doc_id, title, url, revision_id, sentence_id, text, words, labels, weights,
    tags, position, doc_offset, mentions, labelled_in
FROM read_parquet(
    files_of('build', 'sentences-*.parquet'), hive_types = {'key': VARCHAR}, explicit_cardinality = 1000000000
);

CREATE VIEW all_keyphrases AS
SELECT
    build_id, doc_id, sentence_id, text[mention.start_char + 1 : mention.end_char] AS phrase,
    mention.start_char, mention.end_char, mention.score, mention.stem
FROM (SELECT build_id, doc_id, sentence_id, text, unnest(mentions) AS mention FROM all_sentences);

CREATE VIEW all_document_keyphrases AS
SELECT key AS build_id, doc_id, phrase, rank, score, mention_count
FROM read_parquet(
    files_of('build', 'documents-*.parquet'), hive_types = {'key': VARCHAR}, explicit_cardinality = 1000000000
);

CREATE VIEW corpora AS
SELECT content ->> 'name' AS corpus, content ->> 'key' AS build_id
FROM read_text('$STORE/names/corpus/*.json');

CREATE VIEW sentences AS
SELECT corpus, all_sentences.* EXCLUDE (mentions) FROM all_sentences JOIN corpora USING (build_id);

CREATE VIEW keyphrases AS
SELECT corpus, all_keyphrases.* FROM all_keyphrases JOIN corpora USING (build_id);

CREATE VIEW document_keyphrases AS
SELECT corpus, all_document_keyphrases.* FROM all_document_keyphrases JOIN corpora USING (build_id);

-- Provenance

CREATE MACRO manifests(pattern) AS TABLE
SELECT unnest(from_json(content, '{
    "key": "VARCHAR", "kind": "VARCHAR", "version": "INTEGER", "content": "VARCHAR",
    "parameters": "JSON", "notes": "JSON", "counts": "JSON", "environment": "JSON", "bytes": "BIGINT",
    "run_id": "VARCHAR", "created_at": "TIMESTAMP", "seconds": "DOUBLE",
    "inputs": [{"role": "VARCHAR", "kind": "VARCHAR", "key": "VARCHAR", "content": "VARCHAR"}],
    "drops": [{"unit": "VARCHAR", "reason": "VARCHAR", "detail": "VARCHAR", "count": "BIGINT"}],
    "metrics": [{"model": "VARCHAR", "dataset": "VARCHAR", "metric": "VARCHAR", "value": "DOUBLE",
                 "low": "DOUBLE", "high": "DOUBLE", "step": "INTEGER"}]}'))
FROM read_text(files_of(pattern, 'manifest.json'))
WHERE json_valid(content);

CREATE VIEW artifacts AS
SELECT
    key AS artifact_id, kind, version, content AS content_hash, parameters, notes, counts,
    environment, bytes, run_id, created_at, seconds, 'artifacts/' || kind || '/key=' || key AS path
FROM manifests('*');

CREATE VIEW lineage AS
SELECT
    key AS artifact_id, kind, input.role, input.key AS input_id, input.kind AS input_kind,
    input.content AS input_hash
FROM (SELECT key, kind, unnest(inputs) AS input FROM manifests('*'));

CREATE VIEW builds AS
SELECT
    name AS corpus, key AS build_id, is_current,
    parameters ->> '$.labeller.method' AS labeller, notes ->> '$.labeller.encoder' AS encoder,
    (counts ->> 'documents')::BIGINT AS documents, (counts ->> 'sentences')::BIGINT AS sentences,
    (counts ->> 'keyphrases')::BIGINT AS keyphrases, run_id, created_at
FROM manifests('build') JOIN names ON artifact_id = key AND space = 'corpus';

CREATE VIEW drops AS
SELECT name AS corpus, key AS build_id, dropped.*
FROM (SELECT key, unnest(drops) AS dropped FROM manifests('build'))
JOIN names ON artifact_id = key AND space = 'corpus' AND is_current;

CREATE VIEW models AS
SELECT
    name, key AS model_id, is_current, kind, parameters, bytes, run_id, created_at,
    'artifacts/' || kind || '/key=' || key AS path
FROM manifests('*') JOIN names ON artifact_id = key AND space = 'model';

CREATE VIEW metrics AS
SELECT
    coalesce(figure.model, name) AS model, figure.dataset, figure.metric, figure.value, figure.low,
    figure.high, figure.step, kind, key AS artifact_id, run_id, created_at,
    coalesce(is_current, created_at = max(created_at) OVER (PARTITION BY figure.model, figure.dataset, figure.metric))
        AS is_current
FROM (SELECT key, kind, run_id, created_at, unnest(metrics) AS figure FROM manifests('*'))
LEFT JOIN names ON artifact_id = key AND space = 'model'
WHERE coalesce(figure.model, name) IS NOT NULL;

CREATE VIEW accepted_phrases AS
SELECT name AS model, accepted.* EXCLUDE (key)
FROM (SELECT key AS artifact_id, unnest(inputs).key AS round_id FROM manifests('scienceie'))
JOIN (SELECT name, artifact_id FROM names WHERE space = 'model' AND is_current) USING (artifact_id)
JOIN read_parquet(files_of('round', 'accepted.parquet'), hive_types = {'key': VARCHAR}) AS accepted
    ON accepted.key = round_id;

CREATE VIEW runs AS
SELECT unnest(from_json(content, '{
    "run_id": "VARCHAR", "flow": "VARCHAR", "state": "VARCHAR", "error": "VARCHAR",
    "parameters": "JSON", "started_at": "TIMESTAMP", "finished_at": "TIMESTAMP"}'))
FROM read_text('$STORE/runs/*.json');

CREATE OR REPLACE MACRO files_of(kind, name) AS '$STORE/artifacts/' || kind || '/*/' || name;
