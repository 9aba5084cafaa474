package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
)

// Copy writes any SQLite database, as it is at one moment, to a new private file. Others may be writing to it.
func Copy(ctx context.Context, from, to string) error {
	source, err := address(from, "mode=ro&_pragma=busy_timeout(5000)")
	target, unknown := address(to, "")
	if _, missing := os.Lstat(to); missing == nil {
		return &os.PathError{Op: "copy to", Path: to, Err: os.ErrExist}
	}
	if err = errors.Join(err, unknown, createPrivate(to)); err != nil {
		return err
	}
	pool, err := sql.Open("sqlite", source)
	if err != nil {
		return err
	}
	defer pool.Close()
	conn, err := pool.Conn(ctx)
	if err == nil {
		defer conn.Close()
		err = conn.Raw(func(driver any) error {
			backup, err := driver.(interface {
				NewBackup(string) (*sqlite.Backup, error)
			}).NewBackup(target)
			if err != nil {
				return err
			}
			_, err = backup.Step(-1) // in one step, as a write between two would start it anew
			return errors.Join(err, backup.Finish())
		})
	}
	if err != nil {
		_ = os.Remove(to)
	}
	return explain(err)
}

func address(path, query string) (string, error) {
	path, err := filepath.Abs(path)
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query}).String(), err
}
