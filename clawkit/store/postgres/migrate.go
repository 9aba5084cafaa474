package postgres

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNewer reports a database that a later release has written. It is left untouched.
var ErrNewer = errors.New("the database was written by a newer release; upgrade, or restore an older backup")

// migrate applies the scripts that the database has not seen, in name order and in one transaction, after a backup.
func migrate(ctx context.Context, db *database, scripts fs.FS) error {
	names, err := fs.Glob(scripts, "migrations/*.sql")
	if err != nil {
		return err
	}
	_, err = db.try(ctx, 0, func(q *queries) {
		apply := func(names []string) {
			for _, name := range names {
				text, err := fs.ReadFile(scripts, name)
				q.fail(err)
				q.script(string(text))
			}
		}
		var hasSchema, hasVersion bool
		var version int
		q.lock(migrationLock) // replicas start together
		q.row(`SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'clawkit'),
			EXISTS (SELECT FROM pg_tables WHERE schemaname = 'clawkit' AND tablename = 'version')`, nil, &hasSchema, &hasVersion)
		if q.flush(); !hasSchema {
			q.script(`CREATE SCHEMA clawkit`)
		}
		if !hasVersion {
			q.script(createVersion)
		}
		q.row(`SELECT version FROM version`, nil, &version)
		if q.flush(); version > len(names) {
			q.fail(ErrNewer)
		}
		if q.err != nil || version == len(names) {
			return
		}
		if version > 0 {
			backUp(q, version, func() { apply(names[:version]) })
		}
		apply(names[version:])
		q.exec(`UPDATE version SET version = $1`, len(names))
	})
	return explain(err)
}

const createVersion = `CREATE TABLE version AS SELECT 0 AS version;`

// backUp makes a second schema, which the earlier release can open once it is renamed. It is in the
// database, where every replica's operator finds it, and the locks keep writers out until the migration ends.
func backUp(q *queries, version int, createTables func()) {
	schema := fmt.Sprintf("clawkit_v%d_%s", version, time.Now().UTC().Format("20060102_150405"))
	q.script(`CREATE SCHEMA ` + schema + `; SET LOCAL search_path = ` + schema + `;` + createVersion)
	createTables()
	q.script(`DO $$ DECLARE tables name[]; t name; BEGIN
		tables = ARRAY(SELECT relname FROM pg_class WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' ORDER BY oid);
		FOREACH t IN ARRAY tables LOOP
			EXECUTE format('LOCK clawkit.%1$I IN EXCLUSIVE MODE; TRUNCATE %1$I CASCADE', t);
		END LOOP;
		FOREACH t IN ARRAY tables LOOP
			EXECUTE format('INSERT INTO %1$I TABLE clawkit.%1$I', t);
		END LOOP;
		PERFORM setval(quote_ident(sequencename), last_value) FROM pg_sequences WHERE schemaname = 'clawkit';
	END $$;
	SET LOCAL search_path = clawkit`)
	if q.err != nil {
		q.err = fmt.Errorf("the database was not upgraded, as it could not be backed up first, to the schema %s: %w", schema, q.err)
	}
}

// script runs any number of statements, at once and without their results.
func (q *queries) script(text string) {
	if q.err == nil {
		q.err = q.conn.Exec(q.ctx, text).Close()
	}
}
