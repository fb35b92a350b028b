-- Pieces of more than one step. A step takes a batch as one array for each column.

-- Joins a table to a batch by its key. With a plain `=`, a plan made while the table was small may walk the whole
-- index once for each batch. Written this way, a lookup for each item is the only plan.
CREATE FUNCTION airlock.is_key(row_tenant text, row_id uuid, tenant text, id uuid) RETURNS boolean
LANGUAGE sql IMMUTABLE AS 'SELECT row_tenant = ANY (ARRAY[tenant]) AND row_id BETWEEN id AND id';

-- A read-back fetches each row from the address that its write returned, which spares it a walk down the index.
-- This lines those addresses up with a batch of which some places, given in rising order, were not written.
CREATE FUNCTION airlock.with_gaps(addresses tid[], gaps integer[]) RETURNS tid[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  gap integer;
BEGIN
  FOREACH gap IN ARRAY gaps LOOP
    addresses := addresses[:gap - 1] || NULL::tid || addresses[gap:];
  END LOOP;
  RETURN addresses;
END $$;

CREATE FUNCTION airlock.fail_read_back() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'what was stored differs from what was sent' USING ERRCODE = 'data_corrupted';
END $$;

-- Stores head number heads[i] for tenants[i]. Two processes that project the same records make the same head under
-- different signatures, and the first is kept.
CREATE FUNCTION airlock.keep_heads(tenants text[], heads integer[], payloads bytea[], bundles bytea[], until timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  known bytea[];
BEGIN
  PERFORM airlock.require_tenants(tenants);
  WITH kept AS (
    INSERT INTO airlock.heads AS h (tenant_id, head_sha256, payload, bundle, needed_until)
    SELECT i.tenant, sha256(payloads[i.head]), payloads[i.head], bundles[i.head], until
    FROM unnest(tenants, heads) i (tenant, head) ORDER BY 1, 2
    ON CONFLICT (tenant_id, head_sha256) DO UPDATE SET needed_until = greatest(h.needed_until, excluded.needed_until)
    RETURNING h.bundle, h.xmax <> 0 AS was_there)
  SELECT coalesce(array_agg(bundle), '{}') INTO known FROM kept WHERE was_there;

  IF EXISTS (SELECT FROM unnest(tenants, heads) i (tenant, head) WHERE (
    SELECT h.payload = payloads[i.head] AND h.bundle = ANY (known || bundles[i.head]) AND h.needed_until >= until
    FROM airlock.heads h WHERE h.tenant_id = i.tenant AND h.head_sha256 = sha256(payloads[i.head])) IS NOT TRUE)
  THEN PERFORM airlock.fail_read_back(); END IF;
END $$;

CREATE FUNCTION airlock.add_counts(tenants text[], dispositions text[], counts integer[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO airlock.ingress_counts AS c (tenant_id, day, disposition, slot, count)
  SELECT i.tenant, (now() AT TIME ZONE 'UTC')::date, i.disposition, pg_backend_pid() % 256, sum(coalesce(i.count, 1))
  FROM (SELECT unnest(tenants) COLLATE "C" tenant, unnest(dispositions) COLLATE "C" disposition, unnest(counts) count) i
  GROUP BY 1, 3 ORDER BY 1, 3
  ON CONFLICT (tenant_id, day, disposition, slot) DO UPDATE SET count = c.count + excluded.count;
END $$;

REVOKE ALL ON FUNCTION airlock.keep_heads, airlock.add_counts FROM PUBLIC;

CREATE FUNCTION airlock.keep_policy(policy bytea, signature bytea) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM airlock.begin_write('{}');
  INSERT INTO airlock.policies VALUES (sha256(policy), sha256(signature), policy, signature) ON CONFLICT DO NOTHING;
  IF NOT EXISTS (SELECT FROM airlock.policies WHERE policy_sha256 = sha256(policy)
                 AND bundle_sha256 = sha256(signature) AND payload = policy AND bundle = signature)
  THEN PERFORM airlock.fail_read_back(); END IF;
END $$;
SELECT airlock.publish('airlock.keep_policy', 'ingress', 'validator', 'promoter');
