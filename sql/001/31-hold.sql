-- The ingress role's step: put bodies into quarantine.

-- Returns a row for each body that was not stored because its id had been taken: `same` if by the same content in the
-- same work scope.
CREATE FUNCTION airlock.hold(
  created timestamptz, expires timestamptz,
  tenants text[], ids uuid[], sources text[], targets text[], scopes text[], awaiting boolean[],
  delivery_keys uuid[], content_digests text[], raws bytea[], raw_digests text[],
  transport_receipts bytea[], transport_bundles bytea[], receipts bytea[], receipt_digests text[], bundles bytea[],
  receipt_heads integer[], artifact_keys uuid[], artifact_texts bytea[],
  head_tenants text[], head_numbers integer[], head_digests text[], head_payloads bytea[], head_bundles bytea[]
) RETURNS TABLE (place integer, first_id uuid, same boolean) LANGUAGE plpgsql AS $$
DECLARE
  taken uuid[] := '{}';
  taken_places integer[] := '{}';
  record_rows tid[];
  arrival_rows tid[];
  dispositions text[] := array_fill('quarantined'::text, ARRAY[cardinality(ids)]);
  delivered bigint;
  refused_id uuid;
BEGIN
  PERFORM airlock.begin_write(tenants);

  -- In key order, so that two batches with the same messages cannot deadlock.
  INSERT INTO airlock.deliveries (tenant_id, delivery_key, quarantine_id, content_sha256)
  SELECT i.tenant, i.key, i.id, decode(i.content, 'hex')
  FROM (SELECT unnest(tenants) tenant, unnest(delivery_keys) AS key, unnest(ids) id, unnest(content_digests) AS content) i
  WHERE i.key IS NOT NULL ORDER BY i.key, i.id
  ON CONFLICT DO NOTHING;
  GET DIAGNOSTICS delivered = ROW_COUNT;

  IF delivered < cardinality(array_remove(delivery_keys, NULL)) THEN
    FOR place, refused_id, first_id, same IN
      SELECT i.place, i.id, d.quarantine_id, d.content_sha256 = decode(i.content, 'hex') AND i.scope = coalesce(
        (SELECT r.work_scope_id FROM airlock.records r WHERE (r.tenant_id, r.quarantine_id) = (i.tenant, d.quarantine_id)),
        scopes[array_position(ids, d.quarantine_id)])
      FROM unnest(tenants, delivery_keys, ids, content_digests, scopes) WITH ORDINALITY i (tenant, key, id, content, scope, place)
      CROSS JOIN LATERAL (SELECT * FROM airlock.deliveries WHERE (tenant_id, delivery_key) = (i.tenant, i.key) OFFSET 0) d
      WHERE d.quarantine_id <> i.id ORDER BY i.place
    LOOP
      taken := taken || refused_id;
      taken_places := taken_places || place;
      dispositions[place] := CASE WHEN same THEN 'duplicate' ELSE 'message_conflict' END;
      RETURN NEXT;
    END LOOP;
  END IF;

  WITH stored AS (
    INSERT INTO airlock.records (tenant_id, quarantine_id, source_agent_id, target_agent_id, work_scope_id,
                                 receipt_sha256, awaits_assembly, created_at, expires_at)
    SELECT i.tenant, i.id, i.source, i.target, i.scope, decode(i.digest, 'hex'), i.awaits, created, expires
    FROM (SELECT unnest(tenants) tenant, unnest(ids) id, unnest(sources) source, unnest(targets) target,
                 unnest(scopes) AS scope, unnest(receipt_digests) digest, unnest(awaiting) awaits) i
    WHERE i.id <> ALL (taken) RETURNING ctid)
  SELECT array_agg(ctid) INTO record_rows FROM stored;

  -- Chunks of one artifact commit in the order of their positions, so a later one always sees an earlier one.
  IF array_remove(artifact_keys, NULL) <> '{}' THEN
    PERFORM pg_advisory_xact_lock(lock) FROM (
      SELECT DISTINCT uuid_hash_extended(key, 0) AS lock FROM unnest(artifact_keys) key WHERE key IS NOT NULL ORDER BY 1) locks;
  END IF;

  WITH stored AS (
    INSERT INTO airlock.arrivals (tenant_id, quarantine_id, raw_message, transport_receipt, transport_bundle,
      quarantine_receipt, quarantine_bundle, head_sha256, artifact_key, artifact_position, artifact_text)
    SELECT i.tenant, i.id, i.raw, i.transport, i.transport_bundle, i.receipt, i.bundle, decode(head_digests[i.head], 'hex'),
      i.artifact, CASE WHEN i.artifact IS NOT NULL THEN nextval('airlock.artifact_positions') END, i.artifact_text
    FROM (SELECT unnest(tenants) tenant, unnest(ids) id, unnest(raws) raw, unnest(transport_receipts) transport,
                 unnest(transport_bundles) transport_bundle, unnest(receipts) receipt, unnest(bundles) bundle,
                 unnest(receipt_heads) head, unnest(artifact_keys) artifact, unnest(artifact_texts) artifact_text) i
    WHERE i.id <> ALL (taken) RETURNING ctid)
  SELECT array_agg(ctid) INTO arrival_rows FROM stored;

  IF head_tenants <> '{}' AND cardinality(taken) < cardinality(ids) THEN
    PERFORM airlock.keep_heads(head_tenants, head_numbers, head_payloads, head_bundles, expires);
  END IF;
  PERFORM airlock.add_counts(tenants, dispositions, NULL);

  -- The read-back, before the commit.
  IF taken_places <> '{}' THEN
    record_rows := airlock.with_gaps(record_rows, taken_places);
    arrival_rows := airlock.with_gaps(arrival_rows, taken_places);
  END IF;
  IF EXISTS (
    SELECT FROM (
      SELECT unnest(tenants) tenant, unnest(ids) id, unnest(sources) source, unnest(targets) target,
        unnest(scopes) AS scope, unnest(awaiting) awaits, unnest(delivery_keys) AS key, unnest(content_digests) AS content,
        unnest(raw_digests) raw_digest, unnest(transport_receipts) transport, unnest(transport_bundles) transport_bundle,
        unnest(receipts) receipt, unnest(receipt_digests) digest, unnest(bundles) bundle, unnest(receipt_heads) head,
        unnest(artifact_keys) artifact, unnest(artifact_texts) artifact_text, unnest(record_rows) record_row,
        unnest(arrival_rows) arrival_row) i
    WHERE i.id <> ALL (taken) AND (
      (SELECT (r.tenant_id, r.quarantine_id, r.source_agent_id, r.target_agent_id, r.work_scope_id, r.receipt_sha256,
               r.awaits_assembly, r.created_at, r.expires_at, r.state, r.row_version, r.codes, r.fragment_bytes)
            = (i.tenant, i.id, i.source, i.target, i.scope, decode(i.digest, 'hex'),
               i.awaits, created, expires, 'QUARANTINED', 0, '', 0)
          AND num_nonnulls(r.reason, r.use_id, r.loaded_at, r.erased_at) = 0
       FROM airlock.records r WHERE r.ctid = i.record_row)
      AND (SELECT (a.tenant_id, a.quarantine_id, sha256(a.raw_message), a.transport_receipt, a.transport_bundle,
                   a.quarantine_receipt, a.quarantine_bundle, a.head_sha256, a.artifact_key, a.artifact_text,
                   a.artifact_position IS NULL)
        IS NOT DISTINCT FROM (i.tenant, i.id, decode(i.raw_digest, 'hex'), i.transport, i.transport_bundle,
                              i.receipt, i.bundle, decode(head_digests[i.head], 'hex'), i.artifact, i.artifact_text,
                              i.artifact IS NULL)
       FROM airlock.arrivals a WHERE a.ctid = i.arrival_row)
      AND (i.key IS NULL OR (SELECT (d.quarantine_id, d.content_sha256) = (i.id, decode(i.content, 'hex'))
       FROM airlock.deliveries d WHERE (d.tenant_id, d.delivery_key) = (i.tenant, i.key)))
    ) IS NOT TRUE)
  THEN PERFORM airlock.fail_read_back(); END IF;
EXCEPTION WHEN integrity_constraint_violation OR data_exception THEN
  -- The server's own message would quote the row into its log.
  RAISE EXCEPTION 'a value was refused' USING ERRCODE = SQLSTATE;
END $$;
SELECT airlock.publish('airlock.hold', 'ingress');

CREATE FUNCTION airlock.count_refusals(tenants text[], reasons text[], counts integer[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM airlock.begin_write(tenants);
  IF 'quarantined' = ANY (reasons) OR 1 > ANY (counts) THEN
    RAISE EXCEPTION 'only refusals can be counted here' USING ERRCODE = 'insufficient_privilege';
  END IF;
  PERFORM airlock.add_counts(tenants, reasons, counts);
END $$;
SELECT airlock.publish('airlock.count_refusals', 'ingress');
