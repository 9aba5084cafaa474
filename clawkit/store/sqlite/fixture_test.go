package sqlite

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/store/storetest"
)

var addFixture = flag.Bool("add-fixture", false, "write testdata for the current schema, if it has none")

// Each version of the schema has a database in testdata, beside a dump of what it holds. One that was released never changes.
func TestEveryEarlierDatabaseOpensWhole(t *testing.T) {
	fresh := openAt(t, scratch(t))
	current := filepath.Join("testdata", "v"+pragma(t, fresh, "user_version")+".db")
	if _, err := os.Stat(current); err != nil && *addFixture {
		writeFixture(t, current)
	} else if err != nil {
		t.Fatalf("%v; run go test ./clawkit/store/sqlite -run Earlier -add-fixture", err)
	}
	fixtures, _ := filepath.Glob("testdata/v*.db")
	for _, fixture := range fixtures {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			data, err := os.ReadFile(fixture)
			must(t, err)
			want, err := os.ReadFile(strings.TrimSuffix(fixture, ".db") + ".jsonl")
			must(t, err)
			path := filepath.Join(t.TempDir(), "state.db")
			must(t, os.WriteFile(path, data, 0o600))
			s := openAt(t, path)
			if got, want := columns(t, s), columns(t, fresh); !slices.Equal(got, want) {
				t.Fatalf("it has the columns %v, and a new database %v; change the schema in a new migration", got, want)
			}
			if got := dumpOf(t, s); got != string(want) {
				t.Errorf("it holds\n%s\nand held\n%s", got, want)
			}
			claim, err := s.Claim(t.Context(), "s")
			must(t, err)
			must(t, claim.Commit(t.Context(), store.Change{Entries: []store.Entry{{}}, Letters: []store.Letter{{}}, Calls: []store.Call{{}},
				Arrivals: []store.Arrival{{Session: "s", Input: &store.Input{}}}}))
		})
	}
}

func columns(t *testing.T, s *Store) (all []string) {
	must(t, s.db.read(t.Context(), func(q *queries) {
		all = list(q, `SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' ORDER BY 1`,
			nil, func(name *string) []any { return []any{name} })
	}))
	return all
}

func dumpOf(t *testing.T, s *Store) string {
	var text strings.Builder
	for record, err := range s.Dump(t.Context()) {
		must(t, err)
		must(t, json.NewEncoder(&text).Encode(record))
	}
	return text.String()
}

func writeFixture(t *testing.T, name string) {
	path := scratch(t)
	s := openAt(t, path)
	storetest.Fill(t, s)
	claim, err := s.Claim(t.Context(), "every field")
	must(t, err)
	must(t, claim.Commit(t.Context(), store.Change{Entries: []store.Entry{full[store.Entry]()}, Letters: []store.Letter{full[store.Letter]()},
		Arrivals: []store.Arrival{{Session: "every field", Input: new(full[store.Input]()), Configure: func(s *store.Settings) { *s = full[store.Settings]() }}}}))
	must(t, s.SavePairing(t.Context(), full[store.Pairing]()))
	must(t, os.MkdirAll("testdata", 0o755))
	must(t, Copy(t.Context(), path, name))
	must(t, os.WriteFile(strings.TrimSuffix(name, ".db")+".jsonl", []byte(dumpOf(t, s)), 0o644))
}

// full returns a T with every field set, so that a later release cannot rename or drop one unnoticed.
func full[T any]() (value T) {
	var fill func(v reflect.Value, name string, within []reflect.Type)
	fill = func(v reflect.Value, name string, within []reflect.Type) {
		switch kind := v.Kind(); {
		case !v.CanSet() || slices.Contains(within, v.Type()):
		case v.Type() == reflect.TypeFor[time.Time]():
			v.Set(reflect.ValueOf(time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)))
		case v.Type() == reflect.TypeFor[json.RawMessage]():
			v.SetBytes(fmt.Appendf(nil, "%q", name))
		case kind == reflect.Struct:
			for field, value := range v.Fields() {
				fill(value, field.Name, append(within, v.Type()))
			}
		case kind == reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem(), name, within)
		case kind == reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
			fill(v.Index(0), name, within)
		case kind == reflect.String:
			v.SetString(name)
		case kind == reflect.Bool:
			v.SetBool(true)
		case v.CanInt() || v.CanUint() || v.CanFloat():
			v.Set(reflect.ValueOf(1).Convert(v.Type()))
		}
	}
	fill(reflect.ValueOf(&value).Elem(), "", nil)
	return value
}
