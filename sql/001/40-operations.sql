-- What the operator's and the auditor's commands read, and the one way to erase.

-- One page of the login's tenants. It steps from tenant to tenant in the indexes, and reads none of their other rows.
CREATE FUNCTION airlock.list_tenants(after_tenant text, most integer) RETURNS TABLE (tenant text) LANGUAGE plpgsql AS $$
DECLARE
  reachable text[] := airlock.reachable_tenants();
BEGIN
  PERFORM airlock.require_tenants('{}');
  tenant := after_tenant;
  WHILE most > 0 LOOP
    tenant := least((SELECT tenant_id FROM airlock.records WHERE tenant_id > tenant ORDER BY 1 LIMIT 1),
                    (SELECT tenant_id FROM airlock.ingress_counts WHERE tenant_id > tenant ORDER BY 1 LIMIT 1));
    EXIT WHEN tenant IS NULL;
    CONTINUE WHEN tenant <> ALL (reachable);
    most := most - 1;
    RETURN NEXT;
  END LOOP;
END $$;
SELECT airlock.publish('airlock.list_tenants', 'operator', 'auditor');

CREATE FUNCTION airlock.describe_record(r airlock.records) RETURNS json LANGUAGE sql STABLE AS $$
  SELECT json_build_object('quarantine_id', r.quarantine_id, 'source_agent_id', r.source_agent_id,
    'target_agent_id', r.target_agent_id, 'work_scope_id', r.work_scope_id,
    'receipt_sha256', encode(r.receipt_sha256, 'hex'), 'awaits_assembly', r.awaits_assembly,
    'created_at', r.created_at, 'expires_at', r.expires_at, 'state', r.state, 'row_version', r.row_version,
    'reason', r.reason, 'codes', r.codes, 'loaded_at', r.loaded_at, 'erased_at', r.erased_at)
$$;

-- Newest first, between two ids. A NULL filter takes every record.
CREATE FUNCTION airlock.list_records(tenant text, from_id uuid, before_id uuid, wanted_state text, wanted_reason text,
  source text, scope text, most integer) RETURNS TABLE (record json) LANGUAGE plpgsql SET timezone = 'UTC' AS $$
BEGIN
  PERFORM airlock.require_tenants(ARRAY[tenant]);
  RETURN QUERY SELECT airlock.describe_record(r) FROM airlock.records r
  WHERE r.tenant_id = tenant AND r.quarantine_id >= from_id AND r.quarantine_id < before_id
    AND (wanted_state IS NULL OR r.state::text = wanted_state) AND (wanted_reason IS NULL OR r.reason = wanted_reason)
    AND (source IS NULL OR r.source_agent_id = source) AND (scope IS NULL OR r.work_scope_id = scope)
  ORDER BY r.quarantine_id DESC LIMIT most;
END $$;
SELECT airlock.publish('airlock.list_records', 'operator', 'auditor');

-- What became of the bodies at the door, on one UTC day or, for NULL, on all.
CREATE FUNCTION airlock.read_counts(tenant text, wanted_day date)
RETURNS TABLE (disposition text, total double precision) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM airlock.require_tenants(ARRAY[tenant]);
  RETURN QUERY SELECT c.disposition COLLATE "default", sum(c.count)::double precision FROM airlock.ingress_counts c
  WHERE c.tenant_id = tenant AND (wanted_day IS NULL OR c.day = wanted_day) GROUP BY c.disposition ORDER BY c.disposition;
END $$;
SELECT airlock.publish('airlock.read_counts', 'operator', 'auditor');

-- A record and its count commit together, so within this one snapshot the two agree however busy the gateways are.
CREATE FUNCTION airlock.take_census(tenant text)
RETURNS TABLE (counted double precision, stored double precision, last_id uuid, taken_at timestamptz)
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM airlock.require_tenants(ARRAY[tenant]);
  RETURN QUERY SELECT
    (SELECT coalesce(sum(c.count), 0)::double precision FROM airlock.ingress_counts c
     WHERE c.tenant_id = tenant AND c.disposition = 'quarantined'),
    (SELECT count(*)::double precision FROM airlock.records WHERE tenant_id = tenant),
    (SELECT quarantine_id FROM airlock.records WHERE tenant_id = tenant ORDER BY 1 DESC LIMIT 1),
    now();
END $$;
SELECT airlock.publish('airlock.take_census', 'operator', 'auditor');

-- A record with all that is stored of it. `moves` lists its transitions, as '1:PROMOTED,2:REVOKED'.
CREATE TYPE airlock.dossier AS (record json, moves text, raw_message bytea, projection bytea, fragment bytea,
  transport_receipt bytea, transport_bundle bytea, quarantine_receipt bytea, quarantine_bundle bytea,
  projection_bundle bytea, validation_receipt bytea, validation_bundle bytea, decision_receipt bytea,
  decision_bundle bytea, revocation_receipt bytea, revocation_bundle bytea);

-- One page, in key order and from one snapshot. Without content, the peer's words are replaced by their digests.
CREATE FUNCTION airlock.gather_dossiers(tenant text, first_id uuid, last_id uuid, most integer, most_bytes bigint,
  with_content boolean) RETURNS SETOF airlock.dossier LANGUAGE plpgsql SET timezone = 'UTC' AS $$
DECLARE
  one airlock.dossier;
BEGIN
  PERFORM airlock.require_tenants(ARRAY[tenant]);
  FOR one IN
    SELECT airlock.describe_record(r),
      (SELECT coalesce(string_agg(t.row_version || ':' || t.state, ',' ORDER BY t.row_version), '')
       FROM airlock.transitions t WHERE (t.tenant_id, t.quarantine_id) = (tenant, r.quarantine_id)),
      a.raw_message, d.projection, d.fragment, a.transport_receipt, a.transport_bundle, a.quarantine_receipt,
      a.quarantine_bundle, d.projection_bundle, d.validation_receipt, d.validation_bundle, d.receipt, d.bundle,
      v.receipt, v.bundle
    FROM airlock.records r
    LEFT JOIN LATERAL (SELECT * FROM airlock.arrivals
      WHERE (tenant_id, quarantine_id) = (tenant, r.quarantine_id) OFFSET 0) a ON true
    LEFT JOIN LATERAL (SELECT t.*, airlock.projection_of(t) AS projection FROM airlock.transitions t
      WHERE (tenant_id, quarantine_id, row_version) = (tenant, r.quarantine_id, 1) OFFSET 0) d ON true
    LEFT JOIN LATERAL (SELECT * FROM airlock.transitions
      WHERE r.row_version > 1 AND (tenant_id, quarantine_id, row_version) = (tenant, r.quarantine_id, 2) OFFSET 0) v ON true
    WHERE r.tenant_id = tenant AND r.quarantine_id BETWEEN first_id AND last_id ORDER BY r.quarantine_id LIMIT most
  LOOP
    -- Only what can be large is weighed: the peer's words, and documents from outside issuers.
    most_bytes := most_bytes - coalesce(length(one.raw_message) + length(one.transport_receipt) + length(one.transport_bundle), 0)
      - coalesce(length(one.projection) + length(one.projection_bundle), 0) - coalesce(length(one.fragment), 0)
      - coalesce(length(one.validation_receipt) + length(one.validation_bundle), 0);
    IF NOT with_content THEN
      one.raw_message := sha256(one.raw_message);
      one.projection := sha256(one.projection);
      one.fragment := sha256(one.fragment);
    END IF;
    RETURN NEXT one;
    EXIT WHEN most_bytes <= 0;
  END LOOP;
END $$;
REVOKE ALL ON FUNCTION airlock.gather_dossiers FROM PUBLIC;

CREATE FUNCTION airlock.read_dossiers(tenant text, first_id uuid, last_id uuid, most integer, most_bytes bigint)
RETURNS SETOF airlock.dossier LANGUAGE sql AS $$
  SELECT * FROM airlock.gather_dossiers(tenant, first_id, last_id, most, most_bytes, false)
$$;
SELECT airlock.publish('airlock.read_dossiers', 'operator', 'auditor');

CREATE FUNCTION airlock.read_whole_dossiers(tenant text, first_id uuid, last_id uuid, most integer, most_bytes bigint)
RETURNS SETOF airlock.dossier LANGUAGE sql AS $$
  SELECT * FROM airlock.gather_dossiers(tenant, first_id, last_id, most, most_bytes, true)
$$;
SELECT airlock.publish('airlock.read_whole_dossiers', 'auditor');

CREATE FUNCTION airlock.read_heads(tenant text, digests text[]) RETURNS TABLE (payload bytea, bundle bytea)
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM airlock.require_tenants(ARRAY[tenant]);
  RETURN QUERY SELECT h.payload, h.bundle FROM unnest(digests) digest CROSS JOIN LATERAL (
    SELECT * FROM airlock.heads WHERE (tenant_id, head_sha256) = (tenant, decode(digest, 'hex')) OFFSET 0) h;
END $$;
SELECT airlock.publish('airlock.read_heads', 'operator', 'auditor');

-- Of the next `most` records that still have their bytes, erases those that expired before `before` and have left
-- quarantine. `last_id` is where to go on from, and NULL once the records are too young for any more to follow.
CREATE FUNCTION airlock.erase_records(tenant text, after_id uuid, before timestamptz, most integer,
  OUT erased integer, OUT last_id uuid) LANGUAGE plpgsql AS $$
DECLARE
  ids uuid[];
  page_end uuid;
BEGIN
  PERFORM airlock.begin_write(ARRAY[tenant]);
  ids := ARRAY(SELECT quarantine_id FROM airlock.arrivals WHERE tenant_id = tenant AND quarantine_id > after_id
               ORDER BY quarantine_id LIMIT most);
  SELECT quarantine_id INTO last_id FROM airlock.records
  WHERE (tenant_id, quarantine_id) = (tenant, ids[most]) AND created_at < before;

  -- Each statement names the page's range, so that not even a plan made for empty tables walks the whole tenant.
  page_end := ids[cardinality(ids)];
  WITH marked AS (
    UPDATE airlock.records SET erased_at = clock_timestamp()
    WHERE tenant_id = tenant AND quarantine_id > after_id AND quarantine_id <= page_end
      AND erased_at IS NULL AND state <> 'QUARANTINED' AND expires_at < least(before, now())
    RETURNING quarantine_id)
  SELECT array_agg(quarantine_id), count(*) INTO ids, erased FROM marked;

  -- In statements of their own, which see a revocation that committed while the update waited for its row.
  DELETE FROM airlock.arrivals
  WHERE tenant_id = tenant AND quarantine_id > after_id AND quarantine_id <= page_end AND array_position(ids, quarantine_id) > 0;
  DELETE FROM airlock.transitions
  WHERE tenant_id = tenant AND quarantine_id > after_id AND quarantine_id <= page_end AND array_position(ids, quarantine_id) > 0;
END $$;
SELECT airlock.publish('airlock.erase_records', 'operator');

-- No record under a head expires after the head's `needed_until`. So once every record that still has its evidence
-- expires later than that, none of them is under the head.
CREATE FUNCTION airlock.erase_heads(tenant text, before timestamptz, OUT erased integer) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM airlock.begin_write(ARRAY[tenant]);
  DELETE FROM airlock.heads WHERE tenant_id = tenant AND needed_until < least(before, now(),
    (SELECT min(expires_at) FROM airlock.records WHERE tenant_id = tenant AND erased_at IS NULL));
  GET DIAGNOSTICS erased = ROW_COUNT;
END $$;
SELECT airlock.publish('airlock.erase_heads', 'operator');
