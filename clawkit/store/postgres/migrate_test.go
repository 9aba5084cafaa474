//go:build unix

package postgres

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/store/postgres/postgrestest"
	"github.com/clawkit-go/openclaw/clawkit/store/storetest"
)

var addFixture = flag.Bool("add-fixture", false, "write testdata for the current schema, if it has none; needs pg_dump")

func TestUpgrades(t *testing.T) {
	server := postgrestest.Start(t)
	t.Run("EveryEarlierDatabaseOpensWhole", func(t *testing.T) { earlierDatabasesOpen(t, server) })
	t.Run("MigrationBacksUpFirstOrDoesNotRun", func(t *testing.T) { migrationBacksUpFirst(t, server.Database(t)) })
}

// Each version of the schema has a database in testdata, beside a dump of what it holds. One that was released never changes.
func earlierDatabasesOpen(t *testing.T, server *postgrestest.Server) {
	const columns = `SELECT string_agg(concat_ws(' ', table_name, column_name, data_type), ', ' ORDER BY table_name, column_name)
		FROM information_schema.columns WHERE table_schema = 'clawkit'`
	fresh := server.Database(t)
	s := openAt(t, fresh, 0)
	current := "testdata/v" + postgrestest.Query(t, fresh, `TABLE clawkit.version`)
	if _, err := os.Stat(current + ".sql"); err != nil && *addFixture {
		writeFixture(t, s, fresh, current)
	} else if err != nil {
		t.Fatalf("%v; run go test ./clawkit/store/postgres -run Upgrades -add-fixture", err)
	}
	fixtures, _ := filepath.Glob("testdata/v*.sql")
	for _, fixture := range fixtures {
		script, err := os.ReadFile(fixture)
		must(t, err)
		want, err := os.ReadFile(strings.TrimSuffix(fixture, ".sql") + ".jsonl")
		must(t, err)
		url := server.Database(t)
		postgrestest.Query(t, url, string(script))
		s := openAt(t, url, 0)
		if got, want := postgrestest.Query(t, url, columns), postgrestest.Query(t, fresh, columns); got != want {
			t.Fatalf("%s has the columns\n%s\nand a new database\n%s\nChange the schema in a new migration.", fixture, got, want)
		}
		holdsAndGoesOn(t, s, string(want))
	}
}

func migrationBacksUpFirst(t *testing.T, url string) {
	const backups = `SELECT string_agg(nspname, ' ') FROM pg_namespace WHERE nspname LIKE 'clawkit\_%'`
	s := openAt(t, url, 0)
	storetest.Fill(t, s)
	before := dumpOf(t, s)
	must(t, s.Close())
	db, err := newDatabase(url, "upgraded", 1, func() {})
	must(t, err)
	defer db.pool.Close()
	scripts := fstest.MapFS{"migrations/999_next.sql": {Data: []byte("DELETE FROM entries")}}
	entries, _ := migrations.ReadDir("migrations")
	for _, entry := range entries {
		text, _ := migrations.ReadFile("migrations/" + entry.Name())
		scripts["migrations/"+entry.Name()] = &fstest.MapFile{Data: text}
	}

	postgrestest.Query(t, url, `CREATE FUNCTION fill() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no space left'; END $$;
		CREATE EVENT TRIGGER full_disk ON ddl_command_start EXECUTE FUNCTION fill()`)
	if err := migrate(t.Context(), db, scripts); err == nil || !strings.Contains(err.Error(), "could not be backed up") || postgrestest.Query(t, url, backups) != "" {
		t.Fatalf("with no room for a backup, migrate returned %v", err)
	}
	postgrestest.Query(t, url, `DROP EVENT TRIGGER full_disk`)
	must(t, migrate(t.Context(), db, scripts))
	if _, err := Open(t.Context(), url, Options{}); !errors.Is(err, ErrNewer) || postgrestest.Query(t, url, `SELECT count(*) FROM clawkit.entries`) != "0" {
		t.Fatalf("after the migration, Open returned %v", err)
	}
	postgrestest.Query(t, url, `DROP SCHEMA clawkit CASCADE; ALTER SCHEMA `+postgrestest.Query(t, url, backups)+` RENAME TO clawkit`)
	holdsAndGoesOn(t, openAt(t, url, 0), before)
}

func holdsAndGoesOn(t *testing.T, s *Store, want string) {
	t.Helper()
	if got := dumpOf(t, s); got != want {
		t.Errorf("it holds\n%s\nand held\n%s", got, want)
	}
	claim, err := s.Claim(t.Context(), "next")
	must(t, err)
	defer claim.Release()
	must(t, claim.Commit(t.Context(), store.Change{Entries: []store.Entry{{}}, Letters: []store.Letter{{}}, Calls: []store.Call{{}},
		Arrivals: []store.Arrival{{Session: "next", Input: &store.Input{}}}}))
}

func dumpOf(t *testing.T, s *Store) string {
	var text strings.Builder
	for record, err := range s.Dump(t.Context()) {
		must(t, err)
		must(t, json.NewEncoder(&text).Encode(record))
	}
	return text.String()
}

// writeFixture starts from SQLite's latest, which has every field set.
func writeFixture(t *testing.T, s *Store, url, name string) {
	dumps, _ := filepath.Glob("../sqlite/testdata/v*.jsonl")
	text, err := os.ReadFile(dumps[len(dumps)-1])
	must(t, err)
	must(t, s.Load(t.Context(), func(yield func(store.Record, error) bool) {
		for line := range bytes.Lines(text) {
			var record store.Record
			if err := json.Unmarshal(line, &record); !yield(record, err) {
				return
			}
		}
	}))
	script, err := exec.Command("pg_dump", "--schema=clawkit", "--inserts", "--no-owner", url).Output()
	must(t, err)
	must(t, os.MkdirAll("testdata", 0o755))
	must(t, os.WriteFile(name+".sql", regexp.MustCompile(`(?m)^(--.*|\\.*|SET .*|)\n`).ReplaceAll(script, nil), 0o644))
	must(t, os.WriteFile(name+".jsonl", []byte(dumpOf(t, s)), 0o644))
}
