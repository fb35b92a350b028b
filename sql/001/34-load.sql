-- The assembler role's step: release a fragment, once.

-- A fragment comes in pieces, one row each, so that decoding a large one never blocks the client for long.
-- A row with the status 'head' carries a Merkle head in `receipt` and `bundle`.
CREATE TYPE airlock.release AS (place integer, status text, receipt bytea, bundle bytea, piece bytea);

CREATE FUNCTION airlock.release_fragments(places integer[], statuses text[], tenants text[], ids uuid[])
RETURNS SETOF airlock.release LANGUAGE plpgsql AS $$
DECLARE
  piece_bytes CONSTANT integer := 262144;
BEGIN
  RETURN QUERY
  WITH promoted AS MATERIALIZED (
    -- Joining the empty value unpacks the fragment once, rather than once for each piece.
    SELECT i.place, i.status, i.tenant, t.receipt, t.bundle, t.head_sha256, t.fragment || ''::bytea AS fragment
    FROM (SELECT unnest(places) place, unnest(statuses) status, unnest(tenants) tenant, unnest(ids) id) i
    CROSS JOIN LATERAL (SELECT * FROM airlock.transitions
      WHERE (tenant_id, quarantine_id, row_version) = (i.tenant, i.id, 1) AND state = 'PROMOTED' OFFSET 0) t)
  SELECT p.place, p.status, p.receipt, p.bundle,
    substr(p.fragment, generate_series(1, length(p.fragment), piece_bytes), piece_bytes)
  FROM promoted p
  UNION ALL
  SELECT 0, 'head', h.payload, h.bundle, NULL
  FROM (SELECT DISTINCT tenant, head_sha256 FROM promoted WHERE head_sha256 IS NOT NULL) p
  CROSS JOIN LATERAL (SELECT * FROM airlock.heads WHERE (tenant_id, head_sha256) = (p.tenant, p.head_sha256) OFFSET 0) h;
END $$;
REVOKE ALL ON FUNCTION airlock.release_fragments FROM PUBLIC;

-- The status is 'first' or 'repeated' on a release, and otherwise the reason for refusing. Once the reply is full,
-- a release comes without its receipt, and the caller repeats that use to get it.
CREATE FUNCTION airlock.load(tenants text[], ids uuid[], targets text[], scopes text[], use_ids text[])
RETURNS SETOF airlock.release LANGUAGE plpgsql AS $$
DECLARE
  reply_bytes CONSTANT integer := 8388608;
  firsts integer[];
  places integer[];
  statuses text[];
  released_tenants text[];
  released_ids uuid[];
  unsent airlock.release[];
BEGIN
  PERFORM airlock.begin_write(tenants);

  WITH used AS (
    UPDATE airlock.records r SET use_id = i.use_id, loaded_at = clock_timestamp()
    FROM (SELECT generate_series(1, cardinality(ids)) place, unnest(tenants) tenant, unnest(ids) id,
                 unnest(targets) target, unnest(scopes) AS scope, unnest(use_ids) use_id ORDER BY id) i
    WHERE airlock.is_key(r.tenant_id, r.quarantine_id, i.tenant, i.id) AND r.state = 'PROMOTED' AND r.loaded_at IS NULL
      AND (r.target_agent_id, r.work_scope_id) = (i.target, i.scope) AND r.expires_at > clock_timestamp()
    RETURNING i.place)
  SELECT array_agg(place) INTO firsts FROM used;

  -- Every answer comes from what is stored now, so a use that did not stick releases nothing.
  WITH checked AS MATERIALIZED (
    SELECT i.place, i.tenant, i.id, r.fragment_bytes, CASE
      WHEN r.state IS NULL THEN 'not_found'
      WHEN (r.target_agent_id, r.work_scope_id) IS DISTINCT FROM (i.target, i.scope) THEN 'wrong_scope'
      WHEN r.state = 'REVOKED' THEN 'revoked'
      WHEN r.state = 'REJECTED' THEN 'rejected'
      WHEN r.expires_at <= clock_timestamp() THEN 'expired'
      WHEN r.state <> 'PROMOTED' OR r.loaded_at IS NULL THEN 'not_promoted'
      WHEN r.use_id = i.use_id AND i.place = ANY (firsts) THEN 'first'
      WHEN r.use_id = i.use_id AND r.loaded_at > clock_timestamp() - interval '60 seconds' THEN 'repeated'
      ELSE 'already_loaded' END status
    FROM (SELECT generate_series(1, cardinality(ids)) place, unnest(tenants) tenant, unnest(ids) id,
                 unnest(targets) target, unnest(scopes) AS scope, unnest(use_ids) use_id) i
    LEFT JOIN LATERAL (SELECT * FROM airlock.records WHERE (tenant_id, quarantine_id) = (i.tenant, i.id) OFFSET 0) r ON true),
  answers AS MATERIALIZED (
    SELECT place, tenant, id, status, status IN ('first', 'repeated') AND reply_bytes > sum(fragment_bytes)
      FILTER (WHERE status IN ('first', 'repeated')) OVER (ROWS UNBOUNDED PRECEDING) - fragment_bytes AS sent
    FROM checked)
  SELECT array_agg(place), array_agg(status), array_agg(tenant), array_agg(id),
    ARRAY(SELECT (place, status, NULL, NULL, NULL)::airlock.release FROM answers WHERE NOT sent)
  INTO places, statuses, released_tenants, released_ids, unsent FROM answers WHERE sent;

  IF cardinality(unsent) > 0 THEN RETURN QUERY SELECT * FROM unnest(unsent); END IF;
  RETURN QUERY SELECT * FROM airlock.release_fragments(places, statuses, released_tenants, released_ids);
END $$;
SELECT airlock.publish('airlock.load', 'assembler');

-- The newest fragments already loaded in a work scope that are neither expired nor revoked, as many as fit both
-- limits. Places count back from the newest, and a row with the status 'more' says that older ones were left out.
CREATE FUNCTION airlock.load_history(tenant text, target text, scope text, most_items integer, most_bytes integer)
RETURNS SETOF airlock.release LANGUAGE plpgsql AS $$
DECLARE
  ids uuid[];
  live bigint;
BEGIN
  PERFORM airlock.require_tenants(ARRAY[tenant]);
  SELECT array_agg(id ORDER BY place) FILTER (WHERE place <= most_items AND bytes_so_far <= most_bytes), count(*)
  INTO ids, live FROM (
    SELECT newest.id, row_number() OVER back AS place, sum(newest.fragment_bytes) OVER back AS bytes_so_far
    FROM (
      SELECT r.quarantine_id id, r.loaded_at, r.fragment_bytes FROM airlock.records r
      WHERE r.tenant_id = tenant AND hashtextextended(r.work_scope_id, 0) = hashtextextended(scope, 0)
        AND (r.work_scope_id, r.target_agent_id) = (scope, target)
        AND r.fragment_bytes > 0 AND r.loaded_at IS NOT NULL AND r.state = 'PROMOTED' AND r.expires_at > now()
      ORDER BY r.loaded_at DESC LIMIT most_items + 1) newest
    WINDOW back AS (ORDER BY newest.loaded_at DESC, newest.id DESC)) sized;

  ids := coalesce(ids, '{}');
  IF live > cardinality(ids) THEN RETURN NEXT (0, 'more', NULL, NULL, NULL)::airlock.release; END IF;
  RETURN QUERY SELECT * FROM airlock.release_fragments(ARRAY(SELECT generate_series(1, cardinality(ids))),
    array_fill('repeated'::text, ARRAY[cardinality(ids)]), array_fill(tenant, ARRAY[cardinality(ids)]), ids);
END $$;
SELECT airlock.publish('airlock.load_history', 'assembler');
