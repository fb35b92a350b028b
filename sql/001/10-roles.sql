-- Roles, and which tenants a login may reach.

DO $$
DECLARE
  name text;
BEGIN
  FOREACH name IN ARRAY ARRAY['ingress', 'projector', 'validator', 'promoter', 'assembler', 'runtime', 'discovery',
                              'operator', 'auditor'] LOOP
    IF to_regrole('airlock_' || name) IS NULL THEN
      BEGIN
        EXECUTE format('CREATE ROLE %I NOLOGIN', 'airlock_' || name);
      EXCEPTION WHEN duplicate_object OR unique_violation THEN
        -- Roles belong to the whole server, so another database may be making them at this moment.
        NULL;
      END;
    END IF;
    EXECUTE format('GRANT USAGE ON SCHEMA airlock TO %I', 'airlock_' || name);
    EXECUTE format('GRANT SELECT ON airlock.migrations TO %I', 'airlock_' || name);
  END LOOP;
END $$;

-- A role's members may be logins of another deployment on the same server, so a login that is not listed here
-- reaches nothing.
CREATE TABLE airlock.logins (
  login name PRIMARY KEY,
  tenants text[] -- NULL for every tenant
);

-- NULL for every tenant. It asks for session_user, which SET ROLE cannot change, and must run as the owner.
CREATE FUNCTION airlock.tenants_of_login() RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
  reachable text[];
BEGIN
  SELECT tenants INTO reachable FROM airlock.logins WHERE login = session_user;
  IF FOUND THEN RETURN reachable; END IF;
  RETURN CASE WHEN pg_has_role(session_user, current_user, 'MEMBER') THEN NULL ELSE '{}'::text[] END;
END $$;

CREATE FUNCTION airlock.reachable_tenants() RETURNS text[]
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'SELECT airlock.tenants_of_login()';

-- For functions that run as the owner, to which row-level security does not apply.
CREATE FUNCTION airlock.require_tenants(wanted text[]) RETURNS void LANGUAGE plpgsql STABLE AS $$
DECLARE
  reachable text[] := airlock.tenants_of_login();
BEGIN
  IF reachable IS NOT NULL AND (reachable = '{}' OR NOT wanted <@ reachable) THEN
    RAISE EXCEPTION 'this login may not reach that tenant' USING ERRCODE = 'insufficient_privilege';
  END IF;
END $$;

-- Confines direct access to a table to the login's tenants.
CREATE FUNCTION airlock.confine(target regclass) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', target);
  EXECUTE format('CREATE POLICY own_tenants ON %s USING ((SELECT airlock.reachable_tenants()) IS NULL
                  OR tenant_id = ANY ((SELECT airlock.reachable_tenants())::text[]))', target);
END $$;

-- Publishes one step of the pipeline: the function runs as the owner, and only the named roles may call it.
-- Its plans are pinned to index lookups, because a plan made while a table was small is kept as the table grows.
-- Its wait for a lock is bounded, because a waiting server does not notice that its client has given up and left.
CREATE FUNCTION airlock.publish(step regproc, VARIADIC roles text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  signature regprocedure := step::oid;
  name text;
BEGIN
  EXECUTE format('ALTER FUNCTION %s SECURITY DEFINER SET search_path = pg_catalog, pg_temp
                  SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off
                  SET enable_hashjoin = off SET enable_mergejoin = off SET enable_memoize = off
                  SET jit = off SET work_mem = ''32MB'' SET lock_timeout = ''10s''', signature);
  EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', signature);
  FOREACH name IN ARRAY roles LOOP
    EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %I', signature, 'airlock_' || name);
  END LOOP;
END $$;

-- Opens every step that writes.
CREATE FUNCTION airlock.begin_write(tenants text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM airlock.require_tenants(tenants);
  -- Nothing is acknowledged before it is durable, whatever the server's default.
  IF current_setting('synchronous_commit') = 'off' THEN SET LOCAL synchronous_commit = on; END IF;
  -- A deferred trigger would run after the read-back.
  SET CONSTRAINTS ALL IMMEDIATE;
END $$;

CREATE FUNCTION airlock.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION '% on % is refused by %', TG_OP, TG_TABLE_NAME, TG_NAME USING ERRCODE = 'insufficient_privilege';
END $$;

REVOKE ALL ON FUNCTION airlock.confine, airlock.publish, airlock.begin_write FROM PUBLIC;
