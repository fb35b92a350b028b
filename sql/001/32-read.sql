-- What the stages after ingress may read. Each function answers by place in its arguments, from 1.

-- A record's state and its quarantine receipt, which is NULL once erased.
CREATE FUNCTION airlock.read_records(tenants text[], ids uuid[])
RETURNS TABLE (place integer, state text, reason text, codes text, receipt bytea, bundle bytea, head_payload bytea,
               head_bundle bytea) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM airlock.require_tenants(tenants);
  RETURN QUERY
  SELECT i.place::integer, r.state::text, r.reason, r.codes, a.quarantine_receipt, a.quarantine_bundle, h.payload, h.bundle
  FROM unnest(tenants, ids) WITH ORDINALITY i (tenant, id, place)
  CROSS JOIN LATERAL (SELECT * FROM airlock.records WHERE (tenant_id, quarantine_id) = (i.tenant, i.id) OFFSET 0) r
  LEFT JOIN LATERAL (SELECT * FROM airlock.arrivals WHERE (tenant_id, quarantine_id) = (i.tenant, i.id) OFFSET 0) a ON true
  LEFT JOIN LATERAL (SELECT * FROM airlock.heads WHERE (tenant_id, head_sha256) = (i.tenant, a.head_sha256) OFFSET 0) h ON true;
END $$;
SELECT airlock.publish('airlock.read_records', 'projector', 'validator', 'promoter');

-- Raw bytes, only while they wait for a verdict.
CREATE FUNCTION airlock.read_raw(tenant text, id uuid) RETURNS SETOF bytea LANGUAGE plpgsql AS $$
BEGIN
  PERFORM airlock.require_tenants(ARRAY[tenant]);
  RETURN QUERY
  SELECT a.raw_message FROM airlock.arrivals a WHERE (a.tenant_id, a.quarantine_id) = (tenant, id) AND (
    SELECT r.state = 'QUARANTINED' AND r.expires_at > clock_timestamp()
    FROM airlock.records r WHERE (r.tenant_id, r.quarantine_id) = (tenant, id));
END $$;
SELECT airlock.publish('airlock.read_raw', 'projector', 'validator');

-- For each waiting chunk, the text of its artifact that arrived before it, going back at least `wanted_bytes`.
CREATE FUNCTION airlock.read_preceding_text(tenants text[], ids uuid[], wanted_bytes integer)
RETURNS TABLE (place integer, preceding_text bytea) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM airlock.require_tenants(tenants);
  RETURN QUERY
  SELECT i.place::integer, (
    WITH RECURSIVE back (at, piece, total) AS (
      SELECT chunk.artifact_position, ''::bytea, 0
      UNION ALL
      SELECT earlier.artifact_position, earlier.artifact_text, back.total + length(earlier.artifact_text)
      FROM back CROSS JOIN LATERAL (
        SELECT a.artifact_position, a.artifact_text FROM airlock.arrivals a
        WHERE (a.tenant_id, a.artifact_key) = (i.tenant, chunk.artifact_key) AND a.artifact_position < back.at
          AND a.artifact_text IS NOT NULL
        ORDER BY a.artifact_position DESC LIMIT 1) earlier
      WHERE back.total < wanted_bytes)
    SELECT string_agg(piece, '' ORDER BY at) FROM back)
  FROM unnest(tenants, ids) WITH ORDINALITY i (tenant, id, place)
  CROSS JOIN LATERAL (SELECT * FROM airlock.arrivals WHERE (tenant_id, quarantine_id) = (i.tenant, i.id) OFFSET 0) chunk
  WHERE (SELECT r.state = 'QUARANTINED' FROM airlock.records r WHERE (r.tenant_id, r.quarantine_id) = (i.tenant, i.id));
END $$;
SELECT airlock.publish('airlock.read_preceding_text', 'validator');

-- One page of the records that still wait, `idle_seconds` after they came or past their expiry, in key order.
CREATE FUNCTION airlock.list_waiting(after_tenant text, after_id uuid, idle_seconds double precision, most integer)
RETURNS TABLE (tenant text, id uuid, expired boolean) LANGUAGE plpgsql AS $$
DECLARE
  reachable text[] := airlock.reachable_tenants();
BEGIN
  RETURN QUERY
  SELECT r.tenant_id COLLATE "default", r.quarantine_id, r.expires_at <= now() FROM airlock.records r
  WHERE r.state = 'QUARANTINED' AND (r.tenant_id, r.quarantine_id) > (after_tenant, after_id)
    AND (reachable IS NULL OR r.tenant_id = ANY (reachable))
    AND (r.expires_at <= now() OR NOT r.awaits_assembly AND r.created_at <= now() - make_interval(secs => idle_seconds))
  ORDER BY r.tenant_id, r.quarantine_id LIMIT most;
END $$;
SELECT airlock.publish('airlock.list_waiting', 'promoter');
