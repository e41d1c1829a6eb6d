-- A UUIDv7: a random UUID with the time in its first 48 bits, and version 4 turned into 7.
CREATE OR REPLACE FUNCTION tidegate.new_id() RETURNS uuid LANGUAGE sql VOLATILE AS $$
    SELECT encode(set_bit(set_bit(
        overlay(uuid_send(gen_random_uuid())
                PLACING substring(int8send((extract(epoch FROM clock_timestamp()) * 1000)::bigint) FROM 3) FROM 1 FOR 6),
        52, 1), 53, 1), 'hex')::uuid
$$;

-- Likewise, for an entry of the audit log, which need not be hard to guess. Strong randomness took a tenth of a decision's time.
CREATE OR REPLACE FUNCTION tidegate.new_entry_id() RETURNS uuid LANGUAGE sql VOLATILE AS $$
    SELECT (lpad(to_hex((date_part('epoch', clock_timestamp()) * 1000)::bigint), 12, '0') || '70008'
            || lpad(to_hex((random() * 2 ^ 52)::bigint), 15, '0'))::uuid
$$;
