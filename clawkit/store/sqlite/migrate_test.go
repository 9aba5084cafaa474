package sqlite

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/clawkit-go/openclaw/clawkit/store/storetest"
)

func TestMigrationBacksUpFirstOrDoesNotRun(t *testing.T) {
	path := scratch(t)
	s := openAt(t, path)
	backups := func() []string {
		names, _ := fs.Glob(os.DirFS(filepath.Dir(path)), "*.bak")
		return names
	}
	if names := backups(); len(names) > 0 {
		t.Fatalf("a new database was backed up: %v", names)
	}
	storetest.Fill(t, s)
	before := dumpOf(t, s)
	scripts := fstest.MapFS{"migrations/999_next.sql": {Data: []byte("DELETE FROM entries; nonsense;")}}
	names, _ := fs.Glob(migrations, "migrations/*.sql")
	for _, name := range names {
		scripts[name] = &fstest.MapFile{}
	}
	if migrate(t.Context(), s.db, scripts) == nil || len(backups()) != 1 {
		t.Fatalf("a failed migration left %v", backups())
	}
	scripts["migrations/999_next.sql"].Data = []byte("DELETE FROM entries;")

	backup := filepath.Join(filepath.Dir(path), backups()[0])
	must(t, os.MkdirAll(filepath.Join(backup+".part", "in the way"), 0o700))
	if err := migrate(t.Context(), s.db, scripts); err == nil || !strings.Contains(err.Error(), "backed up") || dumpOf(t, s) != before {
		t.Fatalf("with no room for a backup, migrate returned %v", err)
	}
	must(t, os.RemoveAll(backup+".part"))
	must(t, os.Remove(backup))

	must(t, migrate(t.Context(), s.db, scripts))
	if dumpOf(t, s) == before || dumpOf(t, openAt(t, backup)) != before {
		t.Error("the migration did not run, or the backup is not from before it")
	}
}
