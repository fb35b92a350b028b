-- Which admitted messages an agent has run, so that a retry is not run twice and a crash is not silent.

-- 'claimed': being loaded, and nothing has seen it. 'started': the agent has it. 'released': given up unused.
-- The first two hold a lease, which their process renews for as long as it lives.
CREATE TYPE airlock.execution_state AS ENUM ('claimed', 'started', 'done', 'released', 'failed');

CREATE TABLE airlock.executions (
  tenant_id text COLLATE "C" NOT NULL,
  quarantine_id uuid NOT NULL,
  use_id uuid NOT NULL, -- the first owner, under which every attempt loads the fragment
  owner uuid NOT NULL, -- new for each attempt, so that a process that lost its lease can no longer write
  lease_until timestamptz NOT NULL,
  state airlock.execution_state NOT NULL,
  task_id text COLLATE "C",
  reply bytea, -- our agent's own answer, for a peer that did not get it
  PRIMARY KEY (tenant_id, quarantine_id)
) WITH (fillfactor = 70); -- every row is updated, and then stays on its page
-- The few that may be interrupted, so that asking for them does not read all the runs that ended well.
CREATE INDEX executions_unsettled ON airlock.executions (tenant_id, lease_until)
  WHERE state IN ('claimed', 'started', 'failed');
SELECT airlock.confine('airlock.executions');
GRANT SELECT ON airlock.executions TO airlock_auditor;
GRANT SELECT (tenant_id, quarantine_id, lease_until, state, task_id) ON airlock.executions
  TO airlock_runtime, airlock_operator;

-- A message claimed for the first time gets no row. The others are 'taken', 'running', 'done' or 'interrupted'.
CREATE FUNCTION airlock.claim_executions(tenants text[], ids uuid[], owners uuid[], first_state airlock.execution_state,
  lease_ms integer)
RETURNS TABLE (place integer, status text, first_use uuid, task text, answer bytea) LANGUAGE plpgsql AS $$
DECLARE
  firsts bigint;
BEGIN
  PERFORM airlock.begin_write(tenants);
  WITH claimed AS (
    INSERT INTO airlock.executions AS e (tenant_id, quarantine_id, use_id, owner, lease_until, state)
    SELECT DISTINCT ON (i.id) i.tenant, i.id, i.owner, i.owner, now() + lease_ms * interval '1 ms', first_state
    FROM (SELECT unnest(tenants) tenant, unnest(ids) id, unnest(owners) AS owner) i ORDER BY i.id
    ON CONFLICT (tenant_id, quarantine_id) DO UPDATE
      SET owner = excluded.owner, lease_until = excluded.lease_until, state = excluded.state
      WHERE e.state = 'released' OR e.state = 'claimed' AND e.lease_until < now()
    RETURNING e.use_id = e.owner AS is_first)
  SELECT count(*) INTO firsts FROM claimed WHERE is_first;
  IF firsts = cardinality(ids) THEN RETURN; END IF;

  RETURN QUERY SELECT i.place, CASE
      WHEN e.owner = i.owner THEN 'taken'
      WHEN e.state = 'done' THEN 'done'
      WHEN e.state = 'failed' OR e.state = 'started' AND e.lease_until < now() THEN 'interrupted'
      ELSE 'running' END, e.use_id, e.task_id::text COLLATE "default", e.reply
  FROM (SELECT generate_series(1, cardinality(ids)) place, unnest(tenants) tenant, unnest(ids) id,
               unnest(owners) AS owner) i
  JOIN airlock.executions e ON airlock.is_key(e.tenant_id, e.quarantine_id, i.tenant, i.id) WHERE e.use_id <> i.owner;
END $$;
SELECT airlock.publish('airlock.claim_executions', 'runtime');

-- Moves executions on and renews their leases. Returns the places of those that the caller no longer owns.
CREATE FUNCTION airlock.advance_executions(tenants text[], ids uuid[], owners uuid[], states text[], tasks text[],
  replies bytea[], lease_ms integer) RETURNS SETOF integer LANGUAGE plpgsql AS $$
BEGIN
  PERFORM airlock.begin_write(tenants);
  RETURN QUERY WITH moved AS (
    UPDATE airlock.executions e SET state = i.state, task_id = i.task, reply = i.reply,
      lease_until = now() + lease_ms * interval '1 ms'
    FROM (SELECT generate_series(1, cardinality(ids)) place, unnest(tenants) tenant, unnest(ids) id,
                 unnest(owners) AS owner, unnest(states::airlock.execution_state[]) state, unnest(tasks) task,
                 unnest(replies) reply ORDER BY id) i
    WHERE airlock.is_key(e.tenant_id, e.quarantine_id, i.tenant, i.id) AND e.owner = i.owner
      -- Not as a list of states, which would let the planner take executions_unsettled in place of the key.
      AND e.state < 'done' AND i.state >= e.state
    RETURNING i.place)
  SELECT generate_series(1, cardinality(ids)) EXCEPT SELECT place FROM moved;
END $$;
SELECT airlock.publish('airlock.advance_executions', 'runtime');

-- A retry after this finds its fragment used or expired, so it is still not run twice.
CREATE FUNCTION airlock.erase_executions(tenant text, before timestamptz) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  erased bigint;
BEGIN
  PERFORM airlock.begin_write(ARRAY[tenant]);
  DELETE FROM airlock.executions WHERE tenant_id = tenant AND lease_until < least(before, now());
  GET DIAGNOSTICS erased = ROW_COUNT;
  RETURN erased;
END $$;
SELECT airlock.publish('airlock.erase_executions', 'operator');
