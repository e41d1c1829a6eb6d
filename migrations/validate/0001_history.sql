-- What `validate` keeps between the checks of a page. A `page` is the SHA-256 of what names it, which is usually its address.

-- The last check of each page. It outlasts its run.
CREATE TABLE tidegate.page_checks (
    tenant     text NOT NULL,
    page       text NOT NULL,
    run_id     uuid NOT NULL,
    checked_at timestamptz NOT NULL DEFAULT tidegate.now(),
    issues     json NOT NULL,
    PRIMARY KEY (tenant, page)
);

CREATE TABLE tidegate.page_dismissals (
    tenant    text NOT NULL,
    page      text NOT NULL,
    -- A hash of the issue's kind and of the text that it is about.
    issue     text NOT NULL,
    -- The reason, the reviewer and the time.
    dismissal json NOT NULL,
    PRIMARY KEY (tenant, page, issue)
);
