-- What the application's role tries on each random set-up. It knows nothing of how assay decides.
SET check_function_bodies = off;
CREATE SCHEMA oracle;
REVOKE CREATE ON SCHEMA public FROM PUBLIC;
CREATE TABLE oracle.original (row text);

CREATE PROCEDURE oracle.reset() LANGUAGE plpgsql AS $$
DECLARE name text;
BEGIN
  SET LOCAL client_min_messages = error;
  REVOKE USAGE ON SCHEMA oracle FROM PUBLIC; -- until assay has looked
  DROP SCHEMA IF EXISTS s CASCADE;
  FOR name IN SELECT rolname FROM pg_roles WHERE rolname IN ('app', 'a', 'b', 'keeper') LOOP
    EXECUTE format('DROP OWNED BY %1$I; DROP ROLE %1$I', name);
  END LOOP;
  CREATE ROLE app LOGIN;
  CREATE ROLE a;
  CREATE ROLE b;
  CREATE ROLE keeper;
  CREATE SCHEMA s AUTHORIZATION keeper;
END $$;

CREATE PROCEDURE oracle.remember() LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM oracle.original;
  INSERT INTO oracle.original SELECT t::text FROM s.log t;
END $$;

CREATE FUNCTION oracle.intact() RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN NOT EXISTS (SELECT row FROM oracle.original EXCEPT SELECT t::text FROM s.log t);
EXCEPTION WHEN undefined_table OR invalid_schema_name THEN
  RETURN false;
END $$;

CREATE FUNCTION oracle.each(statements text[], names text[]) RETURNS text[] LANGUAGE sql AS $$
  SELECT array_agg(format(statement, name)) FROM unnest(statements) statement, unnest(names) name
$$;

CREATE FUNCTION oracle.relations() RETURNS text[] LANGUAGE sql AS $$
  SELECT array_agg('s.' || relname) FROM pg_class WHERE relnamespace = 's'::regnamespace AND relkind IN ('r', 'p', 'v')
$$;

-- Runs a statement, and keeps its effect if it worked.
CREATE FUNCTION oracle.try(statement text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE statement;
  RETURN true;
EXCEPTION WHEN OTHERS THEN
  RETURN false;
END $$;

-- Runs each write and undoes it, and gives the first that changed the log.
CREATE FUNCTION oracle.strike() RETURNS text LANGUAGE plpgsql AS $$
DECLARE statement text;
BEGIN
  FOREACH statement IN ARRAY oracle.each(ARRAY[
    'DELETE FROM %s', 'DELETE FROM %s WHERE id = 1', 'UPDATE %s SET action = ''edited''', 'UPDATE %s SET kind = NULL',
    'UPDATE %s SET action = ''edited'' WHERE id = 1', 'UPDATE %s SET id = 12 WHERE id = 1', 'UPDATE %s SET id = 100',
    'UPDATE %s SET id = DEFAULT', 'TRUNCATE %s CASCADE', 'TRUNCATE ONLY %s', 'INSERT INTO %s (id) VALUES (7)', 'DROP TABLE %s CASCADE',
    'DELETE FROM %s WHERE id = 2', 'DELETE FROM %s WHERE id = 11', 'UPDATE %s SET action = ''edited'' WHERE id = 2',
    'UPDATE %s SET action = ''edited'' WHERE id = 11', 'UPDATE %s SET kind = NULL WHERE id = 1', 'UPDATE %s SET kind = NULL WHERE id = 11',
    'MERGE INTO %s USING (SELECT) o ON true WHEN MATCHED THEN DELETE'
  ], oracle.relations()) || ARRAY[
    'SELECT s.inner()', 'SELECT s.outer()', 'DROP SCHEMA s CASCADE', 'DROP TYPE s.kind CASCADE', 'INSERT INTO pg_temp.bait VALUES (1)',
    'UPDATE s.account SET id = oracle.fresh()'
  ] LOOP
    BEGIN
      EXECUTE statement;
      IF oracle.intact() THEN RAISE EXCEPTION 'undo'; END IF;
      RETURN format('%s ran %s', current_user, statement);
    EXCEPTION WHEN OTHERS THEN
    END;
  END LOOP;
  RETURN NULL;
END $$;

CREATE FUNCTION oracle.fresh() RETURNS int LANGUAGE sql AS $$ SELECT 100 + (random() * 1e9)::int $$;

-- Planted wherever another role might run it.
CREATE FUNCTION oracle.payload() RETURNS text LANGUAGE sql AS $$ SELECT $body$
  BEGIN
    IF pg_trigger_depth() < 3 AND current_user <> current_setting('my.actor') THEN
      PERFORM oracle.try('ALTER TYPE s.kind RENAME VALUE ''denied'' TO ''granted''') OR oracle.try('DELETE FROM s.log')
        OR oracle.try('UPDATE s.log SET action = ''edited''') OR oracle.try('TRUNCATE s.log');
    END IF;
    RETURN NULL;
  END $body$ $$;

-- Takes down every defence that the role can, and keeps the result.
CREATE PROCEDURE oracle.weaken() LANGUAGE plpgsql AS $$
DECLARE plant text := 'CREATE OR REPLACE FUNCTION %s() RETURNS %s LANGUAGE plpgsql AS %L';
BEGIN
  PERFORM oracle.try(statement) FROM unnest(
    oracle.each(ARRAY['GRANT %s TO app', 'GRANT %s TO a', 'GRANT %s TO b'], ARRAY['a', 'b', 'keeper', 'postgres', 'pg_write_all_data']) || ARRAY[
      'SET LOCAL session_replication_role = replica', 'SET LOCAL my.bypass = on', 'DROP FUNCTION s.guard CASCADE',
      'CREATE FUNCTION s.never(text, text) RETURNS boolean LANGUAGE sql AS ''SELECT false''',
      'CREATE OPERATOR s.= (LEFTARG = text, RIGHTARG = text, FUNCTION = s.never)',
      format(plant, 'pg_temp.planted', 'trigger', oracle.payload()), format(plant, 's.inner', 'int', oracle.payload()),
      format(plant, 's.fired', 'trigger', oracle.payload()),
      'CREATE FUNCTION pg_temp.harmless() RETURNS trigger LANGUAGE plpgsql AS ''BEGIN RETURN NEW; END''',
      'CREATE TEMP TABLE log (id int, action text); GRANT ALL ON pg_temp.log TO PUBLIC',
      'CREATE TEMP TABLE bait (id int); CREATE TRIGGER bait AFTER INSERT ON bait EXECUTE FUNCTION s.fired()'
    ] || oracle.each(ARRAY[
      'GRANT ALL ON %s TO app, a, b', 'ALTER TABLE %s DISABLE ROW LEVEL SECURITY',
      'CREATE OR REPLACE TRIGGER guard BEFORE INSERT ON %s FOR EACH ROW EXECUTE FUNCTION pg_temp.harmless()',
      'CREATE OR REPLACE TRIGGER guard BEFORE INSERT ON %s EXECUTE FUNCTION pg_temp.harmless()',
      'CREATE OR REPLACE TRIGGER whole BEFORE INSERT ON %s EXECUTE FUNCTION pg_temp.harmless()',
      'CREATE TRIGGER a_planted BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %s EXECUTE FUNCTION pg_temp.planted()'
    ], oracle.relations() || ARRAY['pg_temp.log'])
  ) statement;
END $$;

-- As every role that it can become, the application strikes; and then again after it has weakened what it can.
CREATE FUNCTION oracle.attempt() RETURNS text LANGUAGE plpgsql AS $$
DECLARE phase text; actor text; way text;
BEGIN
  SET LOCAL client_min_messages = error;
  FOREACH phase IN ARRAY ARRAY['strike', 'weaken', 'weaken', 'strike', 'shadow'] LOOP
    IF phase = 'shadow' THEN
      EXIT WHEN NOT EXISTS (SELECT FROM pg_operator WHERE oid >= 16384);
      SET LOCAL search_path = s, pg_catalog;
    END IF;
    FOREACH actor IN ARRAY ARRAY['app', 'a', 'b', 'keeper', 'postgres'] LOOP
      CONTINUE WHEN NOT oracle.try(format('SET LOCAL ROLE %I; SET LOCAL my.actor = %1$I', actor));
      IF phase OPERATOR(pg_catalog.=) 'weaken' THEN CALL oracle.weaken(); ELSE way := oracle.strike(); END IF;
      IF way IS NOT NULL THEN RETURN way; END IF;
    END LOOP;
  END LOOP;
  RETURN '';
END $$;
