-- Which files hold each document. Two may hold the same, and it goes when the last of them does.
-- A document that a workflow stored has no row here.
CREATE TABLE tidegate.document_files (
    document_id   bigint NOT NULL REFERENCES tidegate.documents ON DELETE CASCADE,
    collection_id bigint NOT NULL,
    -- A whole path, a URL, or the name of an upload.
    file          text NOT NULL,
    -- The key that this file gives the document.
    key           text NOT NULL
);

CREATE INDEX document_files_by_document ON tidegate.document_files (document_id);
CREATE INDEX document_files_by_collection ON tidegate.document_files (collection_id);

-- The key of an imported or uploaded text is its file. That of a row of a CSV or JSON file does not tell.
INSERT INTO tidegate.document_files (document_id, collection_id, file, key)
SELECT d.id, d.collection_id, d.key, d.key FROM tidegate.documents d JOIN tidegate.collections c ON c.id = d.collection_id
WHERE c.run_id IS NULL AND c.name NOT IN ('topics', 'news') AND d.metadata ?| ARRAY['url', 'source_type']
  AND d.key ~* '^https?://|\.(md|markdown|mdx|txt|text|html?|xhtml|pdf)$';
