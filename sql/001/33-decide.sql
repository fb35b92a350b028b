-- The promoter role's step: move records by compare-and-swap, each move with its signed evidence.

-- `versions` and the bindings are what the signed receipts say of each record. Returns a row for each record that did
-- not move, with its state now; the state is NULL if the record is not the one that the receipt describes.
CREATE FUNCTION airlock.decide(
  tenants text[], ids uuid[], versions integer[], receipt_digests text[], targets text[], scopes text[],
  expiries timestamptz[], states airlock.state[], reasons text[], code_lists text[],
  receipts bytea[], bundles bytea[], receipt_heads integer[], validations bytea[], validation_bundles bytea[],
  frames bytea[], projection_bundles bytea[], fragments bytea[], fragment_sizes integer[],
  runs_in_frames integer[], runs_in_fragments integer[], run_sizes integer[],
  head_tenants text[], head_numbers integer[], head_digests text[], head_payloads bytea[], head_bundles bytea[]
) RETURNS TABLE (place integer, state text, reason text, codes text, expired boolean) LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
  moved integer[];
  unmoved integer[] := '{}';
  record_rows tid[];
  transition_rows tid[];
  first_expiry timestamptz;
  last_expiry timestamptz;
BEGIN
  PERFORM airlock.begin_write(tenants);

  WITH swapped AS (
    UPDATE airlock.records r SET state = i.state, row_version = r.row_version + 1, reason = i.reason, codes = i.codes,
      fragment_bytes = i.bytes
    FROM (SELECT generate_series(1, cardinality(ids)) place, unnest(tenants) tenant, unnest(ids) id,
                 unnest(versions) AS version, unnest(receipt_digests) digest, unnest(targets) target, unnest(scopes) AS scope,
                 unnest(expiries) expiry, unnest(states) state, unnest(reasons) reason, unnest(code_lists) codes,
                 unnest(fragment_sizes) bytes
          ORDER BY id) i
    WHERE airlock.is_key(r.tenant_id, r.quarantine_id, i.tenant, i.id) AND r.row_version = i.version
      AND r.erased_at IS NULL
      AND (r.receipt_sha256, r.target_agent_id, r.work_scope_id, r.expires_at)
        = (decode(i.digest, 'hex'), i.target, i.scope, i.expiry)
      AND CASE i.state
        WHEN 'REVOKED' THEN r.state = 'PROMOTED'
        WHEN 'REJECTED' THEN r.state = 'QUARANTINED'
        WHEN 'EXPIRED' THEN r.state = 'QUARANTINED' AND r.expires_at <= clock_timestamp()
        ELSE r.state = 'QUARANTINED' AND r.expires_at > clock_timestamp() END
    RETURNING i.place, i.state, i.expiry, r.ctid)
  SELECT coalesce(array_agg(place), '{}'), array_agg(ctid ORDER BY place), min(expiry) FILTER (WHERE state = 'PROMOTED'),
    max(expiry)
  INTO moved, record_rows, first_expiry, last_expiry FROM swapped;

  IF cardinality(moved) < cardinality(ids) THEN
    unmoved := ARRAY(SELECT n FROM generate_series(1, cardinality(ids)) n WHERE n <> ALL (moved));
    RETURN QUERY
    SELECT n, r.state::text, r.reason, r.codes, r.expires_at <= clock_timestamp()
    FROM unnest(unmoved) n LEFT JOIN LATERAL (
      SELECT * FROM airlock.records WHERE (tenant_id, quarantine_id) = (tenants[n], ids[n])
        AND (receipt_sha256, target_agent_id, work_scope_id, expires_at)
          = (decode(receipt_digests[n], 'hex'), targets[n], scopes[n], expiries[n]) OFFSET 0) r ON true;
    IF moved = '{}' THEN RETURN; END IF;
  END IF;

  WITH stored AS (
    INSERT INTO airlock.transitions (tenant_id, quarantine_id, row_version, state, receipt, bundle, head_sha256,
      validation_receipt, validation_bundle, projection_frame, projection_bundle, fragment, run_in_frame, run_in_fragment,
      run_bytes)
    SELECT i.tenant, i.id, i.version + 1, i.state, i.receipt, i.bundle, decode(head_digests[i.head], 'hex'),
      i.validation, i.validation_bundle, i.frame, i.projection_bundle, i.fragment, runs_in_frames[i.place],
      runs_in_fragments[i.place], run_sizes[i.place]
    FROM (SELECT generate_series(1, cardinality(ids)) place, unnest(tenants) tenant, unnest(ids) id,
                 unnest(versions) AS version, unnest(states) state, unnest(receipts) receipt, unnest(bundles) bundle,
                 unnest(receipt_heads) head, unnest(validations) validation, unnest(validation_bundles) validation_bundle,
                 unnest(frames) frame, unnest(projection_bundles) projection_bundle, unnest(fragments) fragment) i
    WHERE i.place <> ALL (unmoved) RETURNING ctid)
  SELECT array_agg(ctid) INTO transition_rows FROM stored;

  IF head_tenants <> '{}' THEN
    PERFORM airlock.keep_heads(head_tenants, head_numbers, head_payloads, head_bundles, last_expiry);
  END IF;

  -- The read-back, before the commit. A promotion must have all of its evidence, and nothing else has a fragment.
  IF unmoved <> '{}' THEN
    record_rows := airlock.with_gaps(record_rows, unmoved);
    transition_rows := airlock.with_gaps(transition_rows, unmoved);
  END IF;
  IF EXISTS (
    SELECT FROM (
      SELECT generate_series(1, cardinality(ids)) place, unnest(tenants) tenant, unnest(ids) id,
        unnest(versions) AS version, unnest(states) state, unnest(reasons) reason, unnest(code_lists) codes,
        unnest(receipt_digests) digest, unnest(targets) target, unnest(scopes) AS scope, unnest(expiries) expiry,
        unnest(receipts) receipt, unnest(bundles) bundle, unnest(receipt_heads) head, unnest(validations) validation,
        unnest(validation_bundles) validation_bundle, unnest(frames) frame, unnest(projection_bundles) projection_bundle,
        unnest(fragments) fragment, unnest(record_rows) record_row, unnest(transition_rows) transition_row) i
    WHERE i.place <> ALL (unmoved) AND (
      CASE WHEN i.state = 'PROMOTED'
        THEN num_nulls(i.validation, i.validation_bundle, i.frame, i.projection_bundle, i.fragment) = 0
        ELSE i.fragment IS NULL END
      AND (SELECT (r.tenant_id, r.quarantine_id, r.state, r.row_version, r.reason, r.codes, r.fragment_bytes,
                   r.receipt_sha256, r.target_agent_id, r.work_scope_id, r.expires_at)
        IS NOT DISTINCT FROM (i.tenant, i.id, i.state, i.version + 1, i.reason, i.codes, coalesce(length(i.fragment), 0),
                              decode(i.digest, 'hex'), i.target, i.scope, i.expiry)
       FROM airlock.records r WHERE r.ctid = i.record_row)
      AND (SELECT (t.tenant_id, t.quarantine_id, t.row_version, t.state, t.receipt, t.bundle, t.head_sha256,
                   t.validation_receipt, t.validation_bundle, t.projection_frame, t.projection_bundle, t.fragment,
                   t.run_in_frame, t.run_in_fragment, t.run_bytes)
        IS NOT DISTINCT FROM (i.tenant, i.id, i.version + 1, i.state, i.receipt, i.bundle,
                              decode(head_digests[i.head], 'hex'), i.validation, i.validation_bundle, i.frame,
                              i.projection_bundle, i.fragment, runs_in_frames[i.place], runs_in_fragments[i.place],
                              run_sizes[i.place])
       FROM airlock.transitions t WHERE t.ctid = i.transition_row)
    ) IS NOT TRUE)
  THEN PERFORM airlock.fail_read_back(); END IF;

  -- One record may have expired while the batch waited for another's lock.
  IF first_expiry <= clock_timestamp() THEN
    RAISE EXCEPTION 'the record has expired' USING ERRCODE = 'serialization_failure';
  END IF;
EXCEPTION WHEN integrity_constraint_violation OR data_exception THEN
  -- The server's own message would quote the row into its log.
  RAISE EXCEPTION 'a value was refused' USING ERRCODE = SQLSTATE;
END $$;
SELECT airlock.publish('airlock.decide', 'promoter');
