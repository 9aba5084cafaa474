-- Each body is the JSON form of the store type of that name. Texts are bytea, as
-- ids from outside may hold any byte. To read them in psql: SET bytea_output = escape.

-- One row per arrival. It refuses duplicates and numbers the inputs.
CREATE TABLE arrivals (
  id  bigserial PRIMARY KEY,
  key bytea,
  at  bigint NOT NULL -- Unix seconds
);
CREATE UNIQUE INDEX arrivals_by_key ON arrivals (sha256(key)) WHERE key IS NOT NULL;
CREATE INDEX arrivals_by_time ON arrivals (at);

CREATE TABLE inputs (
  state   smallint NOT NULL, -- 0 waiting, 1 overheard, 2 parked
  session bytea NOT NULL,
  id      bigint NOT NULL,
  at      bigint NOT NULL,
  logged  boolean NOT NULL DEFAULT false,
  resumes integer NOT NULL DEFAULT 0,
  body    bytea NOT NULL,
  PRIMARY KEY (state, session, id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

CREATE TABLE sessions (
  key      bytea PRIMARY KEY,
  stamp    bigint NOT NULL DEFAULT 0, -- names the last commit, for one whose outcome was not heard
  body     bytea NOT NULL DEFAULT '{}',
  settings bytea NOT NULL DEFAULT '{}'
) WITH (fillfactor = 80);

CREATE TABLE entries (
  session bytea NOT NULL,
  seq     bigint NOT NULL,
  body    bytea NOT NULL,
  PRIMARY KEY (session, seq)
);

CREATE TABLE letters (
  id      bigserial PRIMARY KEY,
  channel bytea NOT NULL,
  account bytea NOT NULL,
  chat    bytea NOT NULL,
  dead    bytea, -- why it was given up
  body    bytea NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
CREATE INDEX letters_waiting ON letters (channel, account, chat, id) WHERE dead IS NULL;

CREATE TABLE pairings (
  channel bytea NOT NULL,
  account bytea NOT NULL,
  sender  bytea NOT NULL,
  at      bigint NOT NULL, -- Unix nanoseconds
  body    bytea NOT NULL,
  PRIMARY KEY (channel, account, sender)
);

CREATE TABLE named_values (
  key   bytea PRIMARY KEY,
  value bytea NOT NULL
);

CREATE TABLE calls (
  id          bigserial,
  at          bigint NOT NULL, -- Unix milliseconds
  day         bytea NOT NULL,
  agent       bytea NOT NULL,
  session     bytea NOT NULL,
  sender      bytea NOT NULL,
  model       bytea NOT NULL,
  input       bigint NOT NULL,
  output      bigint NOT NULL,
  cache_read  bigint NOT NULL,
  cache_write bigint NOT NULL,
  cost        double precision, -- US dollars; null if the price is unknown
  estimated   boolean NOT NULL
);
CREATE INDEX calls_by_day ON calls (day);
CREATE INDEX calls_by_sender ON calls (sender, day);
CREATE INDEX calls_by_session ON calls (session, day);

-- The sums of calls, which a cap reads before each one. Each sum is in parts, so that commits seldom wait for one row.
CREATE TABLE sums (
  day         bytea NOT NULL,
  agent       bytea NOT NULL,
  model       bytea NOT NULL,
  part        integer NOT NULL,
  calls       bigint NOT NULL,
  input       bigint NOT NULL,
  output      bigint NOT NULL,
  cache_read  bigint NOT NULL,
  cache_write bigint NOT NULL,
  cost        double precision NOT NULL,
  unpriced    bigint NOT NULL,
  estimated   bigint NOT NULL,
  PRIMARY KEY (day, agent, model, part)
) WITH (fillfactor = 50);

-- The rest is only for running processes, and is in no backup.

CREATE TABLE replicas (
  name text PRIMARY KEY,
  seen timestamptz NOT NULL
);

CREATE TABLE holds (
  name    bytea PRIMARY KEY,
  replica text REFERENCES replicas ON DELETE SET NULL, -- null once its holder has died
  token   bigint NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
CREATE INDEX holds_by_replica ON holds (replica);

-- fence fails a transaction unless a hold stands, and keeps it standing until the commit.
CREATE FUNCTION fence(held bytea, with_token bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM FROM holds WHERE name = held AND token = with_token AND replica IS NOT NULL FOR UPDATE;
  IF NOT FOUND THEN
    RAISE 'the claim is lost' USING ERRCODE = 'CK001';
  END IF;
END $$;

-- What replicas tell each other. NOTIFY only rings the bell, as it is small and reaches nobody who is reconnecting.
CREATE TABLE news (
  id      bigserial PRIMARY KEY,
  replica text NOT NULL,
  token   bigint NOT NULL UNIQUE, -- so that it counts once if it is sent again
  at      timestamptz NOT NULL DEFAULT now(),
  body    bytea NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
CREATE INDEX news_by_time ON news (at);
