-- What of a source could not be read when it was last read, each as "kind: message".
CREATE TABLE tidegate.news_losses (
    tenant text NOT NULL,
    source text NOT NULL,
    losses text[] NOT NULL,
    PRIMARY KEY (tenant, source)
);

-- Each feed is read once more, so that items which were merged or misdated are put right.
UPDATE tidegate.news_feeds SET etag = NULL, last_modified = NULL;
