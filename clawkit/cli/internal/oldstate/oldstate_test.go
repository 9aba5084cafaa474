package oldstate

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ids walks a transcript's branch.
func ids(t testing.TB, transcript Transcript) (all []string) {
	branch, err := transcript.Branch(t.Context(), nil, func(int64) {})
	must(t, err)
	_, err = branch.Walk(t.Context(), func(int64) {}, func(e *Event) error {
		if e.Type != "session" && e.Type != "leaf" {
			all = append(all, e.ID)
		}
		return nil
	})
	must(t, err)
	return all
}

func inText(text string) Transcript {
	return Transcript{state: &State{Damaged: func(string, error) {}}, read: func(ctx context.Context, use func(record) error) error {
		return lines(ctx, strings.NewReader(text), use)
	}}
}

func TestBranchIsTheWayUpFromTheLastEvent(t *testing.T) {
	for seed := range uint64(100) {
		random, parents, text := rand.New(rand.NewPCG(seed, 0)), []int{0}, new(strings.Builder)
		size, forks := 40, 5
		if seed == 0 {
			size, forks = 9000, 1e9 // whose last event leads further back than is remembered
		}
		for n := 1; n <= size; n++ {
			parent := n - 1
			if random.IntN(forks) == 0 || n == size {
				parent = random.IntN(min(n, 40))
			}
			parents = append(parents, parent)
			fmt.Fprintf(text, `{"type":"custom","id":"%d","parentId":%s}`+"\n", n, strings.Replace(fmt.Sprintf(`"%d"`, parent), `"0"`, "null", 1))
		}
		var want []string
		for n := size; n > 0; n = parents[n] {
			want = slices.Insert(want, 0, fmt.Sprint(n))
		}
		if got := ids(t, inText(text.String())); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

func TestBranchFollowsLeavesSidesAndResets(t *testing.T) {
	for events, want := range map[string]string{
		`a b:a leaf>a c:leaf`:      "a c",
		`a b:a leaf>a`:             "a",
		`a b:a leaf>lost c:b`:      "a b c",
		`a side:a b:side`:          "a b",
		`a b:a side:b`:             "a b",
		`a side:a leaf>side`:       "a side",
		`a b:lost c:b`:             "a b c",
		`a b:c c:b`:                "a b c",
		`a b:a reset:b c:a leaf>a`: "a b reset c",
	} {
		var text string
		for event := range strings.FieldsSeq(events) {
			id, to, _ := strings.Cut(strings.Replace(event, ">", ":", 1), ":")
			kind := map[string]string{"leaf": `"leaf","targetId":"` + to + `"`, "side": `"custom","appendMode":"side"`, "reset": `"reset"`}[id]
			text += fmt.Sprintf(`{"type":%s,"id":%q,"parentId":%q}`+"\n", cmp.Or(kind, `"custom"`), id, to)
		}
		if got := strings.Join(ids(t, inText(text)), " "); got != want {
			t.Errorf("%s: got %q, want %q", events, got, want)
		}
	}
}

func FuzzTranscript(f *testing.F) {
	f.Add(`{"type":"leaf","id":"a","targetId":"a"}` + "\n" + `{"type":"compaction","parentId":null,"firstKeptEntryIndex":-1,"message":{"content":"x"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if got := ids(t, inText(text)); len(got) > strings.Count(text, "\n")+1 {
			t.Errorf("there are more events than lines: %q", got)
		}
	})
}

type blanks struct{}

func (blanks) Read(p []byte) (int, error) { return len(p), nil }

func TestReadingGoesOnAfterALineThatIsTooLong(t *testing.T) {
	var got []string
	must(t, lines(t.Context(), io.MultiReader(io.LimitReader(blanks{}, MaxRecord), strings.NewReader("x\n\nnext")), func(r record) error {
		got = append(got, fmt.Sprint(r.number, " ", r.err))
		return nil
	}))
	if want := []string{"1 it is over 64 MiB", "3 <nil>"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestEarlierAndArchivedTranscriptsOfALiveDatabase(t *testing.T) {
	dir := t.TempDir()
	must(t, os.MkdirAll(dir+"/agents/work/sessions/cold", 0o700))
	must(t, os.MkdirAll(dir+"/agents/work/agent", 0o700))
	db, err := sql.Open("sqlite", filepath.Join(dir, "agents/work", agentDatabase))
	must(t, err)
	defer db.Close()
	pack, err := zstd.NewWriter(nil)
	must(t, err)
	archive := func(id string) []byte {
		event, _ := json.Marshal(`{"type":"custom","id":"` + id + `"}`)
		return pack.EncodeAll([]byte(`{"kind":"header"}`+"\n"+`{"kind":"event","row":{"event_json":`+string(event)+"}}\n"+`{"kind":"fts","row":{}}`), nil)
	}
	must(t, os.WriteFile(dir+"/agents/work/sessions/cold/f.jsonl.zst", archive("in a file"), 0o600))
	_, err = db.ExecContext(t.Context(), `PRAGMA journal_mode = WAL;
		CREATE TABLE session_nodes AS SELECT 'agent:work:main' session_key, 'now' current_session_id, '{' entry_json;
		CREATE TABLE session_windows AS SELECT column1 session_id, 'agent:work:main' session_key, column2 created_at FROM (VALUES ('now', 0), ('file', 2), ('blob', 1), ('lost', 3));
		CREATE TABLE transcript_events AS SELECT 'now' session_id, column1 seq, column2 event_json, column3 event_zstd FROM (VALUES (0, NULL, x'00'), (1, '{"type":"custom","id":"a row"}', NULL));
		CREATE TABLE session_transcript_cold_archives AS SELECT column1 session_id, 1 event_count, 0 last_seq, 9 raw_bytes, column2 archive_name, column3 archive_blob
			FROM (VALUES ('file', 'f.jsonl.zst', NULL), ('lost', 'l.jsonl.zst', NULL), ('blob', '', ?))`, archive("in a blob"))
	must(t, err)

	var damaged, got []string
	s := &State{Dir: dir, Scratch: dir + "/copies", Damaged: func(where string, _ error) { damaged = append(damaged, where[strings.Index(where, ",")+2:]) }}
	must(t, s.Open(t.Context()))
	sessions, _ := s.Sessions(t.Context())
	for _, transcript := range sessions[0].Transcripts {
		got = append(got, ids(t, transcript)...)
	}
	if !slices.Equal(got, []string{"in a blob", "in a file", "a row"}) || !slices.Equal(damaged, []string{"transcript lost, event 1", "transcript now, event 1"}) {
		t.Errorf("got %q, and as damaged %q", got, damaged)
	}
	_, err = db.ExecContext(t.Context(), "DELETE FROM session_windows")
	must(t, err)
	if err := s.Close(); !errors.Is(err, ErrRunning) || exists(s.Scratch) {
		t.Errorf("closing after a write: %v; the copies are left: %v", err, exists(s.Scratch))
	}
}
