-- A browser that holds a cookie in place of a key. Revoking the key ends it.
CREATE TABLE tidegate.sign_ins (
    hash       bytea PRIMARY KEY,
    key_id     uuid NOT NULL REFERENCES tidegate.api_keys ON DELETE CASCADE,
    expires_at timestamptz NOT NULL
);

-- A link that signs one browser in, as the tenant's admin key of this name.
CREATE TABLE tidegate.sign_in_links (
    hash       bytea PRIMARY KEY,
    tenant     text NOT NULL,
    name       text NOT NULL,
    expires_at timestamptz NOT NULL
);
