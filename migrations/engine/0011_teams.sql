-- Who did what is kept by key, since names repeat. A person is `{"name": …, "key": … or null}`.

ALTER TABLE tidegate.api_keys
    -- For somebody who signs in at an identity provider: its address, and its name for them.
    ADD subject text,
    DROP CONSTRAINT known_role,
    ADD CONSTRAINT known_role CHECK (role IN ('viewer', 'submitter', 'reviewer', 'editor', 'admin'));

CREATE UNIQUE INDEX api_keys_by_subject ON tidegate.api_keys (tenant, subject) WHERE subject IS NOT NULL;

ALTER TABLE tidegate.audit ADD key_id uuid;

-- A person, or for a fork a list of them. Null for a child, and for a run that a schedule or SQL started.
ALTER TABLE tidegate.runs ADD submitted_by json;
ALTER TYPE tidegate.run_request ADD ATTRIBUTE submitted_by json;

ALTER TABLE tidegate.gates
    ADD decided_by_key uuid,
    -- Null unless its terms ask for more than any one reviewer.
    ADD four_eyes      json,
    -- Written under the family's lock.
    ADD approvals      json NOT NULL DEFAULT '[]';

-- Who has a gate in front of them. It keeps nobody else from deciding.
CREATE TABLE tidegate.working (
    gate_id uuid NOT NULL REFERENCES tidegate.gates ON DELETE CASCADE,
    key_id  uuid NOT NULL REFERENCES tidegate.api_keys ON DELETE CASCADE,
    until   timestamptz NOT NULL,
    PRIMARY KEY (gate_id, key_id)
);
