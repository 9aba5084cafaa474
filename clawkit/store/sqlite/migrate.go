package sqlite

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNewer reports a database that a later release has written. It is left untouched.
var ErrNewer = errors.New("the database was written by a newer release; upgrade, or restore an older backup")

// migrate applies the scripts that the database has not seen, in name order and
// in one transaction, after a backup. SQLite's user_version counts them, so an up-to-date
// database costs one read at launch.
func migrate(ctx context.Context, db *database, scripts fs.FS) error {
	names, err := fs.Glob(scripts, "migrations/*.sql")
	if err != nil {
		return err
	}
	var version int
	readVersion := func(q *queries) {
		if q.row("PRAGMA user_version", nil, &version); version > len(names) {
			q.fail(ErrNewer)
		}
	}
	err = db.read(ctx, func(q *queries) {
		readVersion(q)
		q.row("PRAGMA journal_mode = WAL", nil, new(string))
	})
	if err != nil || version == len(names) {
		return err
	}
	return db.write(ctx, func(q *queries) {
		readVersion(q) // another process may have been first
		if q.err == nil && version > 0 && version < len(names) {
			backUp(ctx, q, version)
		}
		for ; q.err == nil && version < len(names); version++ {
			script, err := fs.ReadFile(scripts, names[version])
			q.fail(err)
			q.exec(string(script))
		}
		q.exec(fmt.Sprint("PRAGMA user_version = ", version))
	})
}

// backUp copies the database while the migration keeps other writers out, so that the copy lacks nothing.
// The name is the same all day, or a service that fails and restarts would fill the disk.
func backUp(ctx context.Context, q *queries, version int) {
	var path string
	if q.row(`SELECT file FROM pragma_database_list WHERE name = 'main'`, nil, &path); q.err != nil {
		return
	}
	name := fmt.Sprintf("%s.v%d-%s.bak", path, version, time.Now().Format("20060102"))
	_ = os.Remove(name + ".part") // which a crash may have left
	err := Copy(ctx, path, name+".part")
	if err == nil {
		err = os.Rename(name+".part", name)
	}
	if err != nil {
		q.fail(fmt.Errorf("the database was not upgraded, as it could not be backed up first: %w", err))
	}
}
