//go:build unix

package backup

import (
	"archive/tar"
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/store/storetest"
)

const config = ".openclaw/openclaw.json"

func TestRestoresOnAnotherMachineWithAnotherHome(t *testing.T) {
	files := map[string]string{
		config:                              "\ufeff// mine\r\n{ workspace: \"$HOME/.openclaw/workspace\", other: '~/work/', $include: './more.json5', say: '/new' }",
		".openclaw/more.json5":              `{ list: ["$HOME/work/inner"] }`,
		".openclaw/workspace/a/Café 🦞.md":   "notes",
		".openclaw/workspace/\xff\\odd":     "",
		".openclaw/workspace/run":           "#!/bin/sh",
		".openclaw/workspace/out":           "-> /nowhere/secret",
		".openclaw/workspace/over":          "-> $HOME/work",
		".openclaw/clawkit/media/out-1.png": "picture",
		"work/AGENTS.md":                    "outer",
		"work/inner/AGENTS.md":              "inner",
	}
	old, here := newMachine(t, files), newMachine(t, nil)
	storetest.Fill(t, old.db)
	_, err := old.db.Accept(t.Context(), store.Arrival{Letters: []store.Letter{{Outbound: channel.Outbound{File: &channel.File{Path: old.path(".openclaw/clawkit/media/out-1.png")}}}}})
	must(t, err)
	script, then := ".openclaw/workspace/run", time.Unix(1e9, 5000)
	must(t, errors.Join(os.Chmod(old.path(script), 0o700|os.ModeSetuid), os.Chtimes(old.path(script), then, then), syscall.Mkfifo(old.path("work/pipe"), 0o600)))

	name, report := old.create(Place{Path: ".openclaw/more.json5", Config: true}, Place{Path: ".openclaw/workspace"}, Place{Path: ".openclaw/clawkit/media"},
		Place{Path: "work/inner"}, Place{Path: "work"}, Place{Path: "work"}, Place{Path: "missing"})
	if info, _ := os.Stat(name); info.Mode() != 0o600 || len(report.Missed) > 0 || report.Files != 8 {
		t.Errorf("mode %v, report %+v", info.Mode(), report)
	}
	must(t, here.restore(name, nil))
	here.holds(files)
	if got, want := here.dump(), strings.ReplaceAll(old.dump(), old.Home, here.Home); got != want {
		t.Errorf("the store holds\n%s, want\n%s", got, want)
	}
	if info, _ := os.Stat(here.path(script)); info.Mode() != 0o700 || !info.ModTime().Equal(then) {
		t.Errorf("the script has mode %v and time %v", info.Mode(), info.ModTime())
	}
	if info, _ := os.Stat(here.Config); info.Mode() != 0o600 {
		t.Errorf("the config has mode %v", info.Mode())
	}
}

func TestAnotherProfileGetsItsOwnWorkspace(t *testing.T) {
	m := newMachine(t, map[string]string{config: `{a: "~/.openclaw/w", b: "~/.openclaw-x"}`, ".openclaw/w/f": "1"})
	name, _ := m.create(Place{Path: ".openclaw/w"})
	m.State, m.Config = m.path("two"), m.path("two/openclaw.json")
	must(t, m.restore(name, nil))
	m.holds(map[string]string{config: `{a: "~/.openclaw/w", b: "~/.openclaw-x"}`, ".openclaw/w/f": "1",
		"two/openclaw.json": `{a: "$HOME/two/w", b: "~/.openclaw-x"}`, "two/w/f": "1"})
}

func TestWhatIsReplacedIsSetAsideOrPutBack(t *testing.T) {
	name, _ := newMachine(t, map[string]string{config: "old", "w/a": "old", "w/d/b": "old", "keys/k": "old", "lost/k": "old"}).
		create(Place{Path: "w"}, Place{Path: "keys", Live: true}, Place{Path: "lost", Live: true})
	files := map[string]string{config: "-> ../dotfiles/c", "dotfiles/c": "new", "w/a/is a folder": "new", "w/later": "new", "keys/k": "new"}
	m := newMachine(t, files)
	if refusal := errors.New("no"); !errors.Is(m.restore(name, refusal), refusal) {
		t.Fatal("the restore did not fail")
	}
	m.holds(files)
	must(t, m.restore(name, nil))
	m.holds(map[string]string{config: "-> ../dotfiles/c", "dotfiles/c": "old", "w/a": "old", "w/d/b": "old", "keys/k": "new", "lost/k": "old",
		"aside/3-openclaw.json": "new", "aside/0-w/a/is a folder": "new", "aside/0-w/later": "new"})
}

func TestWorkspaceThatIsTheHomeLeavesTheStateAndTheArchive(t *testing.T) {
	m := newMachine(t, map[string]string{config: "old", ".openclaw/theirs": "old", "notes": "old"})
	name, _ := m.create(Place{Path: "."})
	m.write(map[string]string{".openclaw/theirs": "new", "notes": "new", "Downloads/other": "new"})
	must(t, os.Rename(name, m.path("Downloads/b.tar.gz")))
	must(t, m.restore(m.path("Downloads/b.tar.gz"), nil))
	must(t, os.Remove(m.path("Downloads/b.tar.gz")))
	aside := "aside/0-" + filepath.Base(m.Home)
	m.holds(map[string]string{config: "old", ".openclaw/theirs": "new", "notes": "old", "aside/1-openclaw.json": "old", aside + "/notes": "new", aside + "/Downloads/other": "new"})
}

func TestDamageAnywhereIsFoundBeforeAnythingChanges(t *testing.T) {
	old := newMachine(t, map[string]string{config: "{}", "w/a": "text"})
	storetest.Fill(t, old.db)
	name, _ := old.create(Place{Path: "w"})
	whole, err := os.ReadFile(name)
	must(t, err)
	files := map[string]string{config: "mine", "w/a": "mine"}
	m, random := newMachine(t, files), rand.New(rand.NewPCG(1, 2))
	for at := len(whole) - 1; at >= 10; at -= 1 + random.IntN(1+(len(whole)-at)/16) { // gzip's first ten bytes are no content
		flipped := []byte(string(whole))
		flipped[at] ^= 0xff
		for _, data := range [][]byte{whole[:at], flipped} {
			must(t, os.WriteFile(name, data, 0o600))
			if err := m.restore(name, nil); !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNotBackup) && !errors.Is(err, ErrNewer) {
				t.Fatalf("damage at byte %d of %d gave %v", at, len(whole), err)
			}
		}
	}
	if m.holds(files); m.dump() != "" {
		t.Error("the store changed")
	}
}

func TestCraftedArchiveWritesNothingOutsideItsPlaces(t *testing.T) {
	manifest := func(places string) entry {
		return plain(manifestName, `{"format":1,"home":"/h","state":"/h/s","config":"/h/s/c","places":[`+places+`]}`)
	}
	link := func(name, target string) entry {
		return entry{Header: tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target}}
	}
	files := map[string]string{"victim/file": "mine"}
	m := newMachine(t, files)
	one, none, oneFile := manifest(`{"path":"/h/s/w","dir":true}`), plain(endName, "{}"), plain(endName, `{"files":1,"bytes":1}`)
	for what, entries := range map[string][]entry{
		"dots in a name":       {one, plain("files/0-w/../../../../victim/file", "x"), oneFile},
		"an absolute name":     {one, plain(m.path("victim/file"), "x"), oneFile},
		"dots in a place":      {manifest(`{"path":"/h/s/../victim/file"}`), plain("files/0-file", "x"), oneFile},
		"a way through a link": {one, link("files/0-w/l", m.path("victim")), plain("files/0-w/l/file", "x"), oneFile},
		"a place as a link":    {one, link("files/0-w", m.path("victim")), none},
		"a hard link":          {one, {Header: tar.Header{Typeflag: tar.TypeLink, Name: "files/0-w/l", Linkname: m.path("victim/file")}}, none},
		"a missing file":       {one, oneFile},
		"no end":               {one},
		"an unknown record":    {one, plain("store/1.jsonl", `{"later":1}`), plain(endName, `{"records":1}`)},
		"a newer format":       {plain(manifestName, `{"format":2}`), none},
		"OpenClaw's":           {plain("2026-openclaw-backup/manifest.json", `{"schemaVersion":1}`)},
	} {
		if m.restore(craft(t, entries...), nil) == nil {
			t.Errorf("an archive with %s was restored", what)
		}
		m.holds(files)
	}
	// One place must not plant a link on the way to another, and one of no known folder goes to the state directory.
	must(t, m.restore(craft(t, manifest(`{"path":"/h/s/w","dir":true},{"path":"/h/s/w/l/file"},{"path":"`+m.path("no/such")+`"}`),
		link("files/0-w/l", m.path("victim")), plain("files/1-file", "x"), plain("files/2-such", "y"), plain(endName, `{"files":2,"bytes":2}`)), nil))
	m.holds(map[string]string{"victim/file": "mine", ".openclaw/w/l/file": "x", ".openclaw/restored/2-such": "y"})
}

func TestDatabaseInUseIsTakenAtOneMoment(t *testing.T) {
	for _, journal := range []string{"WAL", "DELETE"} {
		old := newMachine(t, map[string]string{"keys/other": ""})
		db, err := sql.Open("sqlite", old.path("keys/device.sqlite")+"?_pragma=busy_timeout(9000)&_pragma=synchronous(OFF)&_pragma=journal_mode("+journal+")")
		must(t, err)
		_, err = db.Exec(`CREATE TABLE a (n); CREATE TABLE b (n); INSERT INTO a VALUES (1); INSERT INTO b VALUES (1)`)
		must(t, err)
		ctx, stop := context.WithCancel(t.Context())
		var writer sync.WaitGroup
		writer.Go(func() {
			for ctx.Err() == nil && journal == "WAL" { // in the other mode a writer that never rests keeps every reader out
				_, _ = db.Exec(`BEGIN; INSERT INTO a VALUES (randomblob(900)); INSERT INTO b VALUES (1); COMMIT`)
			}
		})
		name, report := old.create(Place{Path: "keys"})
		stop()
		writer.Wait()
		must(t, db.Close())

		here := newMachine(t, nil)
		must(t, here.restore(name, nil))
		db, err = sql.Open("sqlite", here.path("keys/device.sqlite"))
		must(t, err)
		var a, b int
		must(t, errors.Join(db.QueryRow(`SELECT (SELECT count(*) FROM a), count(*) FROM b`).Scan(&a, &b), db.Close()))
		if a != b || a == 0 || report.Files != 2 || len(report.Missed) > 0 {
			t.Errorf("%s: %d and %d rows, report %+v", journal, a, b, report)
		}
	}
}

// shrinking cuts a file short each time that the archive is written to.
type shrinking struct {
	name  string
	sizes []int64
}

func (s *shrinking) Write(p []byte) (int, error) {
	if len(p) > 512 && len(s.sizes) > 0 { // content, and no header
		_ = os.Truncate(s.name, s.sizes[0])
		s.sizes = s.sizes[1:]
	}
	return len(p), nil
}

func TestFileThatChangesIsReadAgainOrReported(t *testing.T) {
	for _, sizes := range [][]int64{{2000}, {4000, 3900, 3800, 3700, 3600, 3500, 3400, 3300, 3200, 3100, 3000, 2900, 2800, 2700, 2600, 2500}} {
		m := newMachine(t, map[string]string{"f": strings.Repeat("x", 5000)})
		w := &writer{ctx: t.Context(), tar: tar.NewWriter(&shrinking{m.path("f"), sizes}), buffer: make([]byte, 1000)}
		must(t, w.place("f", m.path("f"), false))
		if steadied := len(sizes) == 1; steadied && (w.Bytes != 7000 || len(w.Missed) > 0) || !steadied && len(w.Missed) != 1 {
			t.Errorf("with %d changes: %+v", len(sizes), w.Report)
		}
	}
}

func TestCreateReplacesNothingAndLeavesNothingHalfDone(t *testing.T) {
	files := map[string]string{"taken.tar.gz": "mine"}
	m := newMachine(t, files)
	storetest.Fill(t, m.db)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	_, taken := Create(t.Context(), m.path("taken.tar.gz"), Source{Store: m.db})
	if _, err := Create(stopped, m.path("new.tar.gz"), Source{Store: m.db}); taken == nil || err == nil {
		t.Errorf("Create returned %v and %v", taken, err)
	}
	m.holds(files)
}

var addFixture = flag.Bool("add-fixture", false, "write an archive of each database in the store's testdata that has none")

// Each version of the schema has an archive in testdata. One that was released never changes.
func TestEveryEarlierArchiveRestoresWhole(t *testing.T) {
	files := map[string]string{config: `{ agents: { defaults: { workspace: "$HOME/work" } } }`, ".openclaw/.env": "KEY=value\n",
		"work/memory/2026-01-02.md": "A note.\n", "work/link": "-> memory", ".openclaw/clawkit/media/main/in-1": "picture", ".openclaw/clawkit/channels/app/default/key": "key"}
	dumps, _ := filepath.Glob("../../../store/sqlite/testdata/v*.jsonl")
	if len(dumps) == 0 {
		t.Fatal("the store has no fixtures")
	}
	for _, dump := range dumps {
		version := strings.TrimSuffix(dump, ".jsonl")
		name := filepath.Join("testdata", filepath.Base(version)+".tar.gz")
		if _, err := os.Stat(name); err != nil && *addFixture {
			writeFixture(t, name, version+".db", files)
		} else if err != nil {
			t.Fatalf("%v; run go test ./clawkit/cli/internal/backup -run Earlier -add-fixture", err)
		}
		m := newMachine(t, nil)
		must(t, m.restore(name, nil))
		m.holds(files)
		if want, _ := os.ReadFile(dump); m.dump() != string(want) {
			t.Errorf("%s holds\n%s, and held\n%s", name, m.dump(), want)
		}
	}
}

func writeFixture(t *testing.T, name, database string, files map[string]string) {
	m := newMachine(t, nil)
	m.Layout = Layout{"/tmp/home", "/tmp/home/.openclaw", "/tmp/home/" + config} // which the archive records
	must(t, os.Mkdir(m.Home, 0o700))
	defer os.RemoveAll(m.Home)
	data, err := os.ReadFile(database)
	must(t, errors.Join(err, os.WriteFile(m.path("state.db"), data, 0o600)))
	m.open(m.path("state.db"))
	m.write(files)
	made, _ := m.create(Place{Path: ".openclaw/.env", Config: true}, Place{Path: "work"}, Place{Path: ".openclaw/clawkit/media"}, Place{Path: ".openclaw/clawkit/channels/app/default", Live: true})
	data, err = os.ReadFile(made)
	must(t, errors.Join(err, os.MkdirAll("testdata", 0o755), os.WriteFile(name, data, 0o644)))
}

func BenchmarkCreateVerifyRestore(b *testing.B) {
	old := newMachine(b, nil)
	must(b, old.db.Load(b.Context(), func(yield func(store.Record, error) bool) {
		entry := store.EntryRecord{Session: "s"}
		for ; entry.Number < 20_000 && yield(store.Record{Entry: &entry}, nil); entry.Number++ {
			entry.Body.Message.Text = strings.Repeat(fmt.Sprint(entry.Number, " words "), 100)
		}
	}))
	for b.Loop() {
		name, _ := old.create()
		must(b, newMachine(b, nil).restore(name, nil))
	}
}
