package postgres

import (
	"context"
	"embed"
	"errors"
	"io/fs"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNewer reports a database that a later release has written. It is left untouched.
var ErrNewer = errors.New("the database was written by a newer release; upgrade, or restore an older backup")

// migrate applies the scripts that the database has not seen, in name order and in one transaction.
func migrate(ctx context.Context, db *database, scripts fs.FS) error {
	names, err := fs.Glob(scripts, "migrations/*.sql")
	if err != nil {
		return err
	}
	_, err = db.try(ctx, 0, func(q *queries) {
		script := func(text string) {
			if q.err == nil {
				q.err = q.conn.Exec(ctx, text).Close()
			}
		}
		var hasSchema, hasVersion bool
		var version int
		q.lock(migrationLock) // replicas start together
		q.row(`SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'clawkit'),
			EXISTS (SELECT FROM pg_tables WHERE schemaname = 'clawkit' AND tablename = 'version')`, nil, &hasSchema, &hasVersion)
		if q.flush(); !hasSchema {
			script(`CREATE SCHEMA clawkit`)
		}
		if !hasVersion {
			script(`CREATE TABLE version AS SELECT 0 AS version`)
		}
		q.row(`SELECT version FROM version`, nil, &version)
		if q.flush(); version > len(names) {
			q.fail(ErrNewer)
		}
		for ; q.err == nil && version < len(names); version++ {
			text, err := fs.ReadFile(scripts, names[version])
			q.fail(err)
			script(string(text))
			q.exec(`UPDATE version SET version = $1`, version+1)
		}
	})
	return explain(err)
}
