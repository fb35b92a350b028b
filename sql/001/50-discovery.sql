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
  PRIMARY KEY (tenant_id, sha256),
  CHECK (sha256 = encode(sha256(bytes), 'hex'))
);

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

CREATE TRIGGER never_forgotten BEFORE DELETE OR TRUNCATE OR UPDATE OF tenant_id, kind, series
  ON airlock.discovery_marks EXECUTE FUNCTION airlock.refuse_change();
CREATE TRIGGER only_rises AFTER UPDATE ON airlock.discovery_marks FOR EACH ROW WHEN (NEW.version <= OLD.version)
  EXECUTE FUNCTION airlock.refuse_change();
CREATE TRIGGER insert_only BEFORE UPDATE OR DELETE OR TRUNCATE ON airlock.discovery_inputs
  EXECUTE FUNCTION airlock.refuse_change();
CREATE TRIGGER insert_only BEFORE UPDATE OR DELETE OR TRUNCATE ON airlock.discovery_decisions
  EXECUTE FUNCTION airlock.refuse_change();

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
BEGIN
  PERFORM airlock.begin_write(ARRAY[tenant]);
  -- In one order, so that decisions that share new inputs cannot deadlock.
  INSERT INTO airlock.discovery_inputs
  SELECT tenant, encode(sha256(input), 'hex'), input FROM unnest(new_inputs) input ORDER BY 2
  ON CONFLICT DO NOTHING;
  INSERT INTO airlock.discovery_decisions VALUES (tenant, id, decided::timestamptz, verdict, signed, signature, digests);

  IF NOT EXISTS (SELECT FROM airlock.discovery_decisions d WHERE d.tenant_id = tenant AND d.decision_id = id
                 AND (d.outcome, d.payload, d.bundle, d.inputs) = (verdict, signed, signature, digests))
    OR cardinality(digests) <> (SELECT count(*) FROM airlock.discovery_inputs i
                                WHERE i.tenant_id = tenant AND i.sha256 = ANY (digests))
  THEN PERFORM airlock.fail_read_back(); END IF;
END $$;
SELECT airlock.publish('airlock.keep_discovery_decision', 'discovery');
