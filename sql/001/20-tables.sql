-- Quarantine and promotion. The stages reach these tables only through the functions in the next files.

CREATE TYPE airlock.state AS ENUM ('QUARANTINED', 'PROMOTED', 'REJECTED', 'EXPIRED', 'MERGED', 'REVOKED');

-- The narrow row that moves. It outlives the bytes and evidence, as their tombstone.
CREATE TABLE airlock.records (
  tenant_id text COLLATE "C" NOT NULL,
  quarantine_id uuid NOT NULL,
  source_agent_id text COLLATE "C" NOT NULL,
  target_agent_id text COLLATE "C" NOT NULL,
  work_scope_id text COLLATE "C" NOT NULL,
  receipt_sha256 bytea NOT NULL,
  -- A chunk of a stream, which is promoted only as part of its whole artifact.
  awaits_assembly boolean NOT NULL,
  created_at timestamptz NOT NULL,
  expires_at timestamptz NOT NULL,
  state airlock.state NOT NULL DEFAULT 'QUARANTINED',
  row_version integer NOT NULL DEFAULT 0,
  reason text,
  codes text NOT NULL DEFAULT '', -- comma-separated
  fragment_bytes integer NOT NULL DEFAULT 0,
  use_id text COLLATE "C",
  loaded_at timestamptz,
  erased_at timestamptz,
  PRIMARY KEY (tenant_id, quarantine_id)
) WITH (fillfactor = 45);
CREATE INDEX records_waiting ON airlock.records (tenant_id, quarantine_id) WHERE state = 'QUARANTINED';
-- The hash and the condition keep a statement that names a record from being planned over a whole work scope. No index
-- names the use, and each page keeps room, so a load changes its row in place and writes to no index.
CREATE INDEX records_of_scope ON airlock.records (tenant_id, hashtextextended(work_scope_id, 0), expires_at)
  WHERE fragment_bytes > 0;

-- One row for each message id ever taken. It is never erased, so a replay stays a replay.
CREATE TABLE airlock.deliveries (
  tenant_id text COLLATE "C" NOT NULL,
  delivery_key uuid NOT NULL, -- 128 bits of a digest of source, target and id
  quarantine_id uuid NOT NULL,
  content_sha256 bytea NOT NULL,
  PRIMARY KEY (tenant_id, delivery_key)
);

-- What came in. A bundle is a cosign bundle, or an inclusion proof under a row of airlock.heads.
CREATE TABLE airlock.arrivals (
  tenant_id text COLLATE "C" NOT NULL,
  quarantine_id uuid NOT NULL,
  raw_message bytea NOT NULL,
  transport_receipt bytea NOT NULL,
  transport_bundle bytea NOT NULL,
  quarantine_receipt bytea NOT NULL,
  quarantine_bundle bytea NOT NULL,
  head_sha256 bytea, -- the quarantine receipt's
  -- For an artifact's chunk: its artifact, its place in the order of arrival, and the end of its text, if it has any.
  artifact_key uuid,
  artifact_position bigint,
  artifact_text bytea,
  PRIMARY KEY (tenant_id, quarantine_id)
) WITH (toast_tuple_target = 8160);
CREATE SEQUENCE airlock.artifact_positions;
CREATE INDEX arrivals_of_artifact ON airlock.arrivals (tenant_id, artifact_key, artifact_position)
  WHERE artifact_text IS NOT NULL;

-- The signed evidence for each move of a record, under the row version that the move gave it.
CREATE TABLE airlock.transitions (
  tenant_id text COLLATE "C" NOT NULL,
  quarantine_id uuid NOT NULL,
  row_version integer NOT NULL,
  state airlock.state NOT NULL,
  receipt bytea NOT NULL,
  bundle bytea NOT NULL,
  head_sha256 bytea, -- the receipt's
  validation_receipt bytea,
  validation_bundle bytea,
  -- The projection, less a run of bytes that the fragment has too. airlock.projection_of puts it together again.
  projection_frame bytea,
  projection_bundle bytea,
  fragment bytea,
  -- Where that run belongs in the frame and starts in the fragment, both from 0, and its length.
  run_in_frame integer NOT NULL,
  run_in_fragment integer NOT NULL,
  run_bytes integer NOT NULL,
  PRIMARY KEY (tenant_id, quarantine_id, row_version)
) WITH (toast_tuple_target = 8160);

-- The exact bytes that the projector signed.
CREATE FUNCTION airlock.projection_of(t airlock.transitions) RETURNS bytea LANGUAGE sql IMMUTABLE AS $$
  SELECT overlay(t.projection_frame PLACING coalesce(substr(t.fragment, t.run_in_fragment + 1, t.run_bytes), '')
                 FROM t.run_in_frame + 1 FOR 0)
$$;

-- The default compression costs more time than all the rest of a write.
ALTER TABLE airlock.arrivals ALTER transport_receipt SET STORAGE EXTERNAL, ALTER transport_bundle SET STORAGE EXTERNAL,
  ALTER quarantine_receipt SET STORAGE EXTERNAL, ALTER quarantine_bundle SET STORAGE EXTERNAL,
  ALTER artifact_text SET STORAGE EXTERNAL;
ALTER TABLE airlock.transitions ALTER receipt SET STORAGE EXTERNAL, ALTER bundle SET STORAGE EXTERNAL,
  ALTER validation_receipt SET STORAGE EXTERNAL, ALTER validation_bundle SET STORAGE EXTERNAL,
  ALTER projection_bundle SET STORAGE EXTERNAL;
DO $$
BEGIN
  ALTER TABLE airlock.arrivals ALTER raw_message SET COMPRESSION lz4;
  ALTER TABLE airlock.transitions ALTER projection_frame SET COMPRESSION lz4, ALTER fragment SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
  ALTER TABLE airlock.arrivals ALTER raw_message SET STORAGE EXTERNAL;
  ALTER TABLE airlock.transitions ALTER projection_frame SET STORAGE EXTERNAL, ALTER fragment SET STORAGE EXTERNAL;
END $$;

-- Signed Merkle heads, once for each tenant under them, so that one tenant's evidence verifies alone.
CREATE TABLE airlock.heads (
  tenant_id text COLLATE "C" NOT NULL,
  head_sha256 bytea NOT NULL,
  payload bytea NOT NULL,
  bundle bytea NOT NULL,
  needed_until timestamptz NOT NULL, -- no record that it covers expires later
  PRIMARY KEY (tenant_id, head_sha256)
);

-- Every policy that a receipt names. Policies belong to the deployment, so each shard holds them all.
-- The bundle is in the key so that one login's bad signature cannot keep the good one out.
CREATE TABLE airlock.policies (
  policy_sha256 bytea NOT NULL,
  bundle_sha256 bytea NOT NULL,
  payload bytea NOT NULL,
  bundle bytea NOT NULL,
  PRIMARY KEY (policy_sha256, bundle_sha256)
);

-- What became of each body at the door: 'quarantined', 'duplicate', or the reason it was refused.
CREATE TABLE airlock.ingress_counts (
  tenant_id text COLLATE "C" NOT NULL,
  day date NOT NULL, -- UTC
  disposition text COLLATE "C" NOT NULL,
  slot integer NOT NULL, -- spreads one count over connections, which would otherwise wait for each other's commits
  count bigint NOT NULL,
  PRIMARY KEY (tenant_id, day, disposition, slot)
);

SELECT airlock.confine(name::regclass) FROM unnest(ARRAY['airlock.records', 'airlock.deliveries', 'airlock.arrivals',
  'airlock.transitions', 'airlock.heads', 'airlock.ingress_counts']) name;
ALTER TABLE airlock.policies ENABLE ROW LEVEL SECURITY;
CREATE POLICY listed_logins ON airlock.policies USING ((SELECT airlock.reachable_tenants()) IS DISTINCT FROM '{}');

GRANT SELECT ON airlock.records, airlock.deliveries, airlock.heads, airlock.policies, airlock.ingress_counts
  TO airlock_operator, airlock_auditor;
GRANT SELECT ON airlock.arrivals, airlock.transitions TO airlock_auditor;
GRANT SELECT (tenant_id, quarantine_id, transport_receipt, transport_bundle, quarantine_receipt, quarantine_bundle,
  head_sha256) ON airlock.arrivals TO airlock_operator;
GRANT SELECT (tenant_id, quarantine_id, row_version, state, receipt, bundle, head_sha256, validation_receipt,
  validation_bundle, projection_bundle) ON airlock.transitions TO airlock_operator;
