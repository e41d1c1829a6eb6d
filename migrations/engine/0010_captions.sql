-- A run's title and outcome. They stand apart from its row, so that a run which has none pays for none of these indexes.
CREATE TABLE tidegate.captions (
    run_id  uuid PRIMARY KEY REFERENCES tidegate.runs ON DELETE CASCADE,
    tenant  text NOT NULL,
    title   text,
    outcome text,
    -- The title's words as the engine folds them, whatever the database's locale.
    words   tsvector NOT NULL
);

-- Stored runs keep the label that screens gave them: the fields of the input that are marked as its title.
INSERT INTO tidegate.captions (run_id, tenant, title, words)
SELECT r.id, r.tenant, title, array_to_tsvector(ARRAY(
           SELECT word FROM regexp_split_to_table(lower(title), '[[:space:][:punct:]]+') word WHERE word <> ''))
FROM (SELECT name, version, array_agg(key ORDER BY ordinality) AS fields
      FROM tidegate.workflows, json_each(graph -> 'input_schema' -> 'properties') WITH ORDINALITY
      WHERE value -> 'x-tidegate' ->> 'show' = 'title' GROUP BY name, version) w
JOIN tidegate.runs r ON (r.workflow, r.version) = (w.name, w.version),
LATERAL (SELECT left(btrim(regexp_replace(string_agg(r.input ->> field, ' ' ORDER BY place), '[[:space:][:cntrl:]]+', ' ', 'g')), 500) AS title
         FROM unnest(fields) WITH ORDINALITY f (field, place)) t
WHERE title <> '';

CREATE INDEX captions_by_tenant ON tidegate.captions (tenant, run_id);
CREATE INDEX captions_by_outcome ON tidegate.captions (tenant, outcome, run_id) WHERE outcome IS NOT NULL;
CREATE INDEX captions_by_word ON tidegate.captions USING gin (words);
CREATE INDEX runs_by_short_id ON tidegate.runs (right(id::text, 8));

ALTER TYPE tidegate.run_request ADD ATTRIBUTE title text, ADD ATTRIBUTE words text[];

-- Where a result was put.
ALTER TABLE tidegate.deliveries ADD address text;

CREATE INDEX deliveries_of_results ON tidegate.deliveries (tenant, run_id) WHERE status <> 'delivered' AND destination LIKE 'deliver.%';

-- The place that a result and its revisions have at a destination. It has no foreign key, so that it outlives their runs.
CREATE TABLE tidegate.places (
    tenant      text NOT NULL,
    destination text NOT NULL,
    workflow    text NOT NULL,
    -- The run whose result the others revise.
    origin      uuid NOT NULL,
    scope       text NOT NULL,
    -- The latest of them that a delivery has begun for, and when that one ended.
    run_id      uuid NOT NULL,
    finished_at timestamptz NOT NULL,
    -- What the destination knows it by: a path, or the id of a post.
    name        text,
    taken_at    timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant, destination, workflow, origin),
    UNIQUE (scope, destination, name)
);
