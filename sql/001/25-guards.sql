-- Rules that hold for every role, the owner included.

CREATE TRIGGER immutable_binding BEFORE DELETE OR TRUNCATE OR UPDATE OF tenant_id, quarantine_id, source_agent_id,
  target_agent_id, work_scope_id, receipt_sha256, awaits_assembly, created_at, expires_at ON airlock.records
  EXECUTE FUNCTION airlock.refuse_change();

-- The conditions sit in WHEN, so that a lawful change runs no function. The server compiles one anew for each
-- statement, so each is tied to the columns that it is about.
CREATE TRIGGER one_way_state AFTER UPDATE OF state, row_version, reason, codes, fragment_bytes ON airlock.records
  FOR EACH ROW WHEN (NOT CASE
  WHEN NEW.state = OLD.state THEN
    (NEW.row_version, NEW.reason, NEW.codes, NEW.fragment_bytes)
      IS NOT DISTINCT FROM (OLD.row_version, OLD.reason, OLD.codes, OLD.fragment_bytes)
  ELSE NEW.row_version = OLD.row_version + 1 AND OLD.erased_at IS NULL AND CASE OLD.state
    WHEN 'QUARANTINED' THEN NEW.state <> 'REVOKED'
    WHEN 'PROMOTED' THEN NEW.state = 'REVOKED'
    ELSE false END
  END) EXECUTE FUNCTION airlock.refuse_change();

CREATE TRIGGER single_use AFTER UPDATE OF use_id, loaded_at ON airlock.records FOR EACH ROW WHEN (
  (NEW.use_id, NEW.loaded_at) IS DISTINCT FROM (OLD.use_id, OLD.loaded_at)
  AND (OLD.loaded_at IS NOT NULL OR NEW.loaded_at IS NULL OR OLD.state <> 'PROMOTED')
  ) EXECUTE FUNCTION airlock.refuse_change();

CREATE TRIGGER erased_once_over AFTER UPDATE OF erased_at ON airlock.records FOR EACH ROW WHEN (
  NEW.erased_at IS DISTINCT FROM OLD.erased_at
  AND (OLD.erased_at IS NOT NULL OR OLD.state = 'QUARANTINED' OR OLD.expires_at > clock_timestamp())
  ) EXECUTE FUNCTION airlock.refuse_change();

-- The caller tries again, and is then told that the record has expired.
CREATE FUNCTION airlock.refuse_late() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'the record has expired' USING ERRCODE = 'serialization_failure';
END $$;

-- The clock is read here, after any wait for the row's lock.
CREATE TRIGGER no_late_promotion AFTER UPDATE OF state ON airlock.records FOR EACH ROW WHEN (
  NEW.state IN ('PROMOTED', 'MERGED') AND OLD.expires_at <= clock_timestamp()) EXECUTE FUNCTION airlock.refuse_late();
CREATE TRIGGER no_late_load AFTER UPDATE OF loaded_at ON airlock.records FOR EACH ROW WHEN (
  OLD.expires_at <= clock_timestamp()) EXECUTE FUNCTION airlock.refuse_late();

CREATE TRIGGER insert_only BEFORE UPDATE OR DELETE OR TRUNCATE ON airlock.deliveries
  EXECUTE FUNCTION airlock.refuse_change();
CREATE TRIGGER insert_only BEFORE UPDATE OR DELETE OR TRUNCATE ON airlock.policies
  EXECUTE FUNCTION airlock.refuse_change();
CREATE TRIGGER insert_only BEFORE UPDATE OR TRUNCATE ON airlock.arrivals EXECUTE FUNCTION airlock.refuse_change();
CREATE TRIGGER insert_only BEFORE UPDATE OR TRUNCATE ON airlock.transitions EXECUTE FUNCTION airlock.refuse_change();
CREATE TRIGGER insert_only BEFORE TRUNCATE OR UPDATE OF tenant_id, head_sha256, payload, bundle ON airlock.heads
  EXECUTE FUNCTION airlock.refuse_change();
CREATE TRIGGER only_grows BEFORE DELETE OR TRUNCATE ON airlock.ingress_counts EXECUTE FUNCTION airlock.refuse_change();

CREATE FUNCTION airlock.require_tombstones() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF EXISTS (SELECT FROM gone JOIN airlock.records r USING (tenant_id, quarantine_id) WHERE r.erased_at IS NULL) THEN
    RAISE EXCEPTION 'evidence goes only once its record is marked erased' USING ERRCODE = 'insufficient_privilege';
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER leaves_tombstone AFTER DELETE ON airlock.arrivals REFERENCING OLD TABLE AS gone
  EXECUTE FUNCTION airlock.require_tombstones();
CREATE TRIGGER leaves_tombstone AFTER DELETE ON airlock.transitions REFERENCING OLD TABLE AS gone
  EXECUTE FUNCTION airlock.require_tombstones();
