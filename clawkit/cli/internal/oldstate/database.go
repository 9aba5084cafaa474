package oldstate

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

// The schema versions of OpenClaw 2026.9.6.
const newestShared, newestAgent = 18, 23

// ErrRunning means that OpenClaw wrote to a database while it was being read.
var ErrRunning = errors.New("OpenClaw is still writing to its state")

var errNewer = errors.New("it is from an OpenClaw after 2026.9.6, so only what is stored as it was then is read")

// database is one of OpenClaw's. A nil one has no tables.
type database struct {
	*sql.DB
	state       *State
	path, stamp string
}

// openDatabase never lets SQLite near OpenClaw's -wal and -shm files, which even a reader
// creates and writes. Without a log, the file is read in place as immutable. With
// one, as after a crash, the newest rows are only there, so both are copied.
func (s *State) openDatabase(ctx context.Context, path string, newest int) (*database, error) {
	if _, err := os.Stat(path); !s.check(path, err) {
		return nil, nil
	}
	if target, err := filepath.EvalSymlinks(path); err == nil && exists(target+"-wal") {
		path = target
	}
	db := &database{state: s, path: path, stamp: stampOf(path)}
	read, options := path, "mode=ro&immutable=1"
	if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 {
		if read, err = s.copyDatabase(path); err != nil {
			return nil, fmt.Errorf("%s has changes in its log, so it is read from a copy, which failed: %w", s.name(path), err)
		}
		if options = "_pragma=query_only(1)"; stampOf(path) != db.stamp {
			return nil, ErrRunning
		}
	}
	read, err := filepath.Abs(read)
	if err != nil {
		return nil, err
	}
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(read), "/"), RawQuery: options}
	if db.DB, err = sql.Open("sqlite", dsn.String()); err != nil {
		return nil, err
	}
	var version, tables int
	if err := db.QueryRowContext(ctx, "SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version").Scan(&version, &tables); !s.check(path, err) {
		return nil, db.Close()
	}
	if version > newest {
		s.check(path, errNewer)
	}
	return db, nil
}

func stampOf(path string) (stamp string) {
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err == nil {
			stamp += fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp
}

func (s *State) copyDatabase(path string) (string, error) {
	if err := os.MkdirAll(s.Scratch, 0o700); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(s.Scratch, "")
	if err != nil {
		return "", err
	}
	to := filepath.Join(dir, "copy")
	return to, errors.Join(copyFile(path, to), copyFile(path+"-wal", to+"-wal"))
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

func (db *database) close() error {
	if db == nil {
		return nil
	}
	if err := db.Close(); err != nil || stampOf(db.path) == db.stamp {
		return err
	}
	return ErrRunning
}

// has reports whether a table has a column, or exists at all if that is empty. OpenClaw adds some only at their first use.
func (db *database) has(ctx context.Context, table, column string) (found bool) {
	return db != nil && db.state.check(db.path, db.QueryRowContext(ctx,
		"SELECT count(*) > 0 FROM pragma_table_info(?1) WHERE ?2 IN ('', name)", table, column).Scan(&found)) && found
}

func (db *database) place(table string) string { return db.path + ", table " + table }

// table reads rows into structs by their JSON names, so that a column that another release lacks or adds does no harm.
func table[Row any](ctx context.Context, db *database, name string) []Row {
	return query[Row](ctx, db, name, "SELECT * FROM "+name)
}

func query[Row any](ctx context.Context, db *database, table, text string) (all []Row) {
	if !db.has(ctx, table, "") {
		return nil
	}
	rows, err := db.QueryContext(ctx, text)
	if !db.state.check(db.place(table), err) {
		return nil
	}
	defer rows.Close()
	names, _ := rows.Columns() // it fails only once they are closed
	values := make([]any, len(names))
	for n := 1; rows.Next(); n++ {
		columns := map[string]any{}
		for i, name := range names {
			values[i] = new(any)
			columns[name] = values[i]
		}
		var row Row
		if err = rows.Scan(values...); err == nil {
			err = convert(columns, &row)
		}
		if db.state.check(fmt.Sprint(db.place(table), ", row ", n), err) {
			all = append(all, row)
		}
	}
	db.state.check(db.place(table), rows.Err())
	return all
}
