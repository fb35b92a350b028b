-- Discovery: the newest version seen of each series of signed documents, and every decision with its inputs.

CREATE TABLE airlock.discovery_marks (
  tenant_id text COLLATE "C" NOT NULL,
  kind text COLLATE "C" NOT NULL,
  series text COLLATE "C" NOT NULL,
  version numeric(64) NOT NULL,
  sha256 text NOT NULL,
  PRIMARY KEY (tenant_id, kind, series)
);

-- Addressed by content, so that a CRL behind a thousand decisions is stored once.
CREATE TABLE airlock.discovery_inputs (
  tenant_id text COLLATE "C" NOT NULL,
  sha256 text COLLATE "C" NOT NULL,
  bytes bytea NOT NULL,
  last_used_at timestamptz NOT NULL, -- no decision that names it was made later
  PRIMARY KEY (tenant_id, sha256),
  CHECK (sha256 = encode(sha256(bytes), 'hex'))
);
CREATE INDEX ON airlock.discovery_inputs (last_used_at);

CREATE TABLE airlock.discovery_decisions (
  tenant_id text COLLATE "C" NOT NULL,
  decision_id uuid NOT NULL,
  decided_at timestamptz NOT NULL,
  outcome text NOT NULL,
  payload bytea NOT NULL,
  bundle bytea NOT NULL,
  inputs text[] NOT NULL,
  PRIMARY KEY (tenant_id, decision_id)
);
CREATE INDEX ON airlock.discovery_decisions (tenant_id, decided_at, decision_id);
CREATE INDEX ON airlock.discovery_decisions (decided_at);

-- A decision is in force for a day at most, so one made before this time is over.
CREATE FUNCTION airlock.decisions_over_before() RETURNS timestamptz LANGUAGE sql STABLE AS $$
  SELECT now() - interval '24 hours'
$$;

CREATE TRIGGER never_forgotten BEFORE DELETE OR TRUNCATE OR UPDATE OF tenant_id, kind, series
  ON airlock.discovery_marks EXECUTE FUNCTION airlock.refuse_change();
CREATE TRIGGER only_rises AFTER UPDATE ON airlock.discovery_marks FOR EACH ROW WHEN (NEW.version <= OLD.version)
  EXECUTE FUNCTION airlock.refuse_change();
CREATE TRIGGER insert_only BEFORE TRUNCATE OR UPDATE OF tenant_id, sha256, bytes ON airlock.discovery_inputs
  EXECUTE FUNCTION airlock.refuse_change();
CREATE TRIGGER only_rises AFTER UPDATE ON airlock.discovery_inputs FOR EACH ROW
  WHEN (NEW.last_used_at < OLD.last_used_at) EXECUTE FUNCTION airlock.refuse_change();
CREATE TRIGGER erased_once_over AFTER DELETE ON airlock.discovery_inputs FOR EACH ROW
  WHEN (OLD.last_used_at >= airlock.decisions_over_before()) EXECUTE FUNCTION airlock.refuse_change();
CREATE TRIGGER insert_only BEFORE UPDATE OR TRUNCATE ON airlock.discovery_decisions
  EXECUTE FUNCTION airlock.refuse_change();
CREATE TRIGGER erased_once_over AFTER DELETE ON airlock.discovery_decisions FOR EACH ROW
  WHEN (OLD.decided_at >= airlock.decisions_over_before()) EXECUTE FUNCTION airlock.refuse_change();

SELECT airlock.confine('airlock.discovery_marks');
SELECT airlock.confine('airlock.discovery_inputs');
SELECT airlock.confine('airlock.discovery_decisions');
GRANT SELECT ON airlock.discovery_marks TO airlock_discovery;
GRANT SELECT (tenant_id, sha256) ON airlock.discovery_inputs TO airlock_discovery;
GRANT SELECT ON airlock.discovery_marks, airlock.discovery_inputs, airlock.discovery_decisions TO airlock_auditor;

-- Compare-and-set. `expected` is NULL for a series not seen before.
CREATE FUNCTION airlock.swap_discovery_mark(
  tenant text, mark_kind text, mark_series text, expected text, new_version text, new_sha256 text
) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  PERFORM airlock.begin_write(ARRAY[tenant]);
  INSERT INTO airlock.discovery_marks AS m VALUES (tenant, mark_kind, mark_series, new_version::numeric, new_sha256)
  ON CONFLICT (tenant_id, kind, series) DO UPDATE SET version = excluded.version, sha256 = excluded.sha256
  WHERE m.version = expected::numeric;
  RETURN FOUND;
END $$;
SELECT airlock.publish('airlock.swap_discovery_mark', 'discovery');

-- `digests` names every input. `new_inputs` holds those that the tenant may not have yet.
CREATE FUNCTION airlock.keep_discovery_decision(
  tenant text, id uuid, decided text, verdict text, signed bytea, signature bytea, digests text[], new_inputs bytea[]
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  used_at timestamptz := greatest(decided::timestamptz, now());
  -- Set ahead, so that decisions do not queue to update the policies that they all name.
  noted_at timestamptz := used_at + interval '1 hour';
BEGIN
  PERFORM airlock.begin_write(ARRAY[tenant]);
  -- In one order, so that decisions that share new inputs cannot deadlock.
  INSERT INTO airlock.discovery_inputs
  SELECT tenant, encode(sha256(input), 'hex'), input, noted_at FROM unnest(new_inputs) input ORDER BY 2
  ON CONFLICT DO NOTHING;
  UPDATE airlock.discovery_inputs SET last_used_at = noted_at WHERE tenant_id = tenant AND sha256 = ANY (ARRAY(
    SELECT sha256 FROM airlock.discovery_inputs WHERE tenant_id = tenant AND sha256 = ANY (digests)
      AND last_used_at < used_at ORDER BY sha256 FOR NO KEY UPDATE));
  INSERT INTO airlock.discovery_decisions VALUES (tenant, id, decided::timestamptz, verdict, signed, signature, digests);

  IF NOT EXISTS (SELECT FROM airlock.discovery_decisions d WHERE d.tenant_id = tenant AND d.decision_id = id
                 AND (d.outcome, d.payload, d.bundle, d.inputs) = (verdict, signed, signature, digests))
    OR cardinality(digests) <> (SELECT count(*) FROM airlock.discovery_inputs i
                                WHERE i.tenant_id = tenant AND i.sha256 = ANY (digests))
  THEN PERFORM airlock.fail_read_back(); END IF;
END $$;
SELECT airlock.publish('airlock.keep_discovery_decision', 'discovery');

-- Erases one page of the decisions made before `before` or, once none is left, of the inputs that only those named.
-- A NULL tenant stands for all that the login reaches, since a tenant may have decisions and no records. Marks stay.
CREATE FUNCTION airlock.erase_decisions(tenant text, before timestamptz, most integer,
  OUT decisions integer, OUT inputs integer) LANGUAGE plpgsql AS $$
DECLARE
  tenants text[] := CASE WHEN tenant IS NULL THEN airlock.tenants_of_login() ELSE ARRAY[tenant] END;
  cutoff timestamptz := least(before, airlock.decisions_over_before());
  page tid[];
BEGIN
  PERFORM airlock.begin_write(coalesce(tenants, '{}'));
  page := ARRAY(SELECT ctid FROM airlock.discovery_decisions
                WHERE decided_at < cutoff AND (tenants IS NULL OR tenant_id = ANY (tenants))
                ORDER BY decided_at LIMIT most FOR UPDATE);
  DELETE FROM airlock.discovery_decisions WHERE ctid = ANY (page);
  GET DIAGNOSTICS decisions = ROW_COUNT;
  inputs := 0;
  IF decisions > 0 THEN RETURN; END IF;

  -- A locked input is being used again.
  page := ARRAY(SELECT ctid FROM airlock.discovery_inputs
                WHERE last_used_at < cutoff AND (tenants IS NULL OR tenant_id = ANY (tenants))
                ORDER BY last_used_at LIMIT most FOR UPDATE SKIP LOCKED);
  DELETE FROM airlock.discovery_inputs WHERE ctid = ANY (page);
  GET DIAGNOSTICS inputs = ROW_COUNT;
END $$;
SELECT airlock.publish('airlock.erase_decisions', 'operator');
