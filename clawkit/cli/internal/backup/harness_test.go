//go:build unix

package backup

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/store/sqlite"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// machine is a home with a state directory, and a store that is kept elsewhere.
type machine struct {
	testing.TB
	Layout
	db *sqlite.Store
}

func newMachine(t testing.TB, files map[string]string) *machine {
	home := resolve(t.TempDir())
	m := &machine{TB: t, Layout: Layout{home, filepath.Join(home, ".openclaw"), filepath.Join(home, ".openclaw", "openclaw.json")}}
	m.open(filepath.Join(t.TempDir(), "state.db"))
	m.write(files)
	return m
}

func (m *machine) open(path string) {
	db, err := sqlite.Open(m.Context(), path)
	must(m, err)
	m.db = db
	m.Cleanup(func() { _ = db.Close() })
}

func (m *machine) path(name string) string { return filepath.Join(m.Home, name) }

// write takes a text that begins with an arrow for a link. $HOME is expanded.
func (m *machine) write(files map[string]string) {
	for name, text := range files {
		must(m, os.MkdirAll(filepath.Dir(m.path(name)), 0o700))
		text = strings.ReplaceAll(text, "$HOME", m.Home)
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			must(m, os.Symlink(target, m.path(name)))
		} else {
			must(m, os.WriteFile(m.path(name), []byte(text), 0o644))
		}
	}
}

// holds checks that the home has these files, in the form that write takes, and no others.
func (m *machine) holds(want map[string]string) {
	m.Helper()
	got := map[string]string{}
	must(m, filepath.WalkDir(m.Home, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, m.Home+"/")
		if strings.HasPrefix(entry.Name(), scratchPrefix) {
			got[name] = "litter"
		} else if target, err := os.Readlink(path); err == nil {
			got[name] = "-> " + strings.ReplaceAll(target, m.Home, "$HOME")
		} else if entry.Type().IsRegular() {
			text, _ := os.ReadFile(path)
			got[name] = strings.ReplaceAll(string(text), m.Home, "$HOME")
		}
		return err
	}))
	if !maps.Equal(got, want) {
		m.Errorf("the home holds\n%q, want\n%q", got, want)
	}
}

// create takes the config, and places whose paths are below the home.
func (m *machine) create(places ...Place) (string, Report) {
	m.Helper()
	for i := range places {
		places[i].Path = m.path(places[i].Path)
	}
	name := filepath.Join(m.TempDir(), "backup.tar.gz")
	report, err := Create(m.Context(), name, Source{Layout: m.Layout, Store: m.db, Skip: []string{m.State}, Places: append(places, Place{Path: m.Config, Config: true})})
	must(m, err)
	return name, report
}

// restore sets things aside in the home's folder aside. A failure is returned in place of loading the store.
func (m *machine) restore(name string, failure error) error {
	archive, err := Open(m.Context(), name)
	if err != nil {
		return err
	}
	defer archive.Close()
	_, err = archive.Plan(Target{Layout: m.Layout, Skip: []string{m.State}}).Apply(m.Context(), m.path("aside"), func(_ *Moves, records iter.Seq2[store.Record, error]) error {
		if failure != nil {
			return failure
		}
		return m.db.Load(m.Context(), records)
	})
	return err
}

func (m *machine) dump() string {
	var text strings.Builder
	for record, err := range m.db.Dump(m.Context()) {
		must(m, err)
		must(m, json.NewEncoder(&text).Encode(record))
	}
	return text.String()
}

type entry struct {
	tar.Header
	text string
}

func plain(name, text string) entry { return entry{tar.Header{Name: name, Mode: 0o600}, text} }

// craft writes an archive of these entries, with a checksum that is right.
func craft(t testing.TB, entries ...entry) string {
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	archive := tar.NewWriter(zipped)
	for _, e := range entries {
		e.Size = int64(len(e.text))
		must(t, archive.WriteHeader(&e.Header))
		_, err := io.WriteString(archive, e.text)
		must(t, err)
	}
	must(t, archive.Close())
	must(t, zipped.Close())
	name := filepath.Join(t.TempDir(), "crafted.tar.gz")
	must(t, os.WriteFile(name, data.Bytes(), 0o600))
	return name
}
