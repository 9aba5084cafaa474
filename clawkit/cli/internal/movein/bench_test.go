package movein

import (
	"bufio"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/store/sqlite"
)

var (
	megabytes = flag.Int("mb", 100, "the size of the transcript in BenchmarkImport")
	keepIn    = flag.String("keep", "", "a home directory in which BenchmarkImport leaves its input")
)

// longChat gives turns with a tool call each, and a compaction after every hundred.
func longChat(size int, use func(line string)) {
	random, parent := rand.New(rand.NewPCG(1, 2)), "null"
	words := func(n int) string {
		var text strings.Builder
		for range 1 + random.IntN(2*n) {
			fmt.Fprintf(&text, "w%x ", random.IntN(5000))
		}
		return text.String()
	}
	for n := 0; size > 0; n++ {
		body := [...]string{
			`"role":"user","content":"` + words(40) + `"`,
			`"role":"assistant","content":[{"type":"toolCall","id":"c","name":"read","arguments":{"path":"a"}}]`,
			`"role":"toolResult","toolCallId":"c","content":[{"type":"text","text":"` + words(800) + `"}]`,
			`"role":"assistant","content":[{"type":"text","text":"` + words(120) + `"}]`,
		}[n%4]
		lines := []string{`"type":"message","message":{` + body + `}`}
		if n%400 == 399 {
			lines = append(lines, fmt.Sprintf(`"type":"compaction","summary":%q,"firstKeptEntryId":"e%d-0"`, words(400), n-39))
		}
		for i, line := range lines {
			id := fmt.Sprintf(`"e%d-%d"`, n, i)
			line = `{"id":` + id + `,"parentId":` + parent + `,"timestamp":"2026-02-01T09:00:00.000Z",` + line + "}\n"
			parent, size = id, size-len(line)
			use(line)
		}
	}
}

func (h *home) writeLongFile(size int) {
	h.writeMain()
	file, err := os.Create(h.path(mainFile))
	h.must(err)
	defer file.Close()
	out := bufio.NewWriter(file)
	longChat(size, func(line string) { fmt.Fprint(out, line) })
	h.must(out.Flush())
}

func (h *home) writeLongTable(size int) {
	const name = "agents/main/agent/openclaw-agent.sqlite"
	h.write(name, "")
	db, err := sql.Open("sqlite", h.path(name))
	h.must(err)
	defer db.Close()
	tx, err := db.BeginTx(h.Context(), nil)
	h.must(err)
	exec := func(text string, args ...any) {
		_, err := tx.ExecContext(h.Context(), text, args...)
		h.must(err)
	}
	exec(`CREATE TABLE session_nodes AS SELECT 'agent:main:main' session_key, 'one' current_session_id, '{}' entry_json;
		CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd, PRIMARY KEY (session_id, seq))`)
	pack, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	h.must(err)
	seq := 0
	longChat(size, func(line string) {
		if seq++; len(line) < 1024 {
			exec("INSERT INTO transcript_events VALUES ('one', ?, ?, NULL)", seq, line)
		} else {
			exec("INSERT INTO transcript_events VALUES ('one', ?, NULL, ?)", seq, pack.EncodeAll([]byte(line), nil))
		}
	})
	h.must(tx.Commit())
}

// weighing notes the most memory that is in use at any commit.
type weighing struct {
	store.Store
	peak uint64
}

func (w *weighing) Claim(ctx context.Context, key string) (store.Claim, error) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	w.peak = max(w.peak, stats.HeapAlloc)
	return w.Store.Claim(ctx, key)
}

// BenchmarkImport takes one long transcript into SQLite, which is the worst case for memory.
func BenchmarkImport(b *testing.B) {
	for name, write := range map[string]func(*home, int){"file": (*home).writeLongFile, "table": (*home).writeLongTable} {
		b.Run(name, func(b *testing.B) {
			h := newHome(b, twoUsers)
			h.dir = cmp.Or(*keepIn, h.dir)
			write(h, *megabytes*1e6)
			b.SetBytes(int64(*megabytes) * 1e6)
			for b.Loop() {
				db, err := sqlite.Open(b.Context(), b.TempDir()+"/state.db")
				h.must(err)
				weighed := &weighing{Store: db}
				_, err = h.try(weighed, false)
				h.must(errors.Join(err, db.Close()))
				b.ReportMetric(float64(weighed.peak)/(1<<20), "live-MiB")
			}
		})
	}
}

// forgetful keeps sessions' counts and no entries, so that the heap is the importer's.
type forgetful struct{ store.Store }

type forgetfulClaim struct{ store.Claim }

func (f forgetful) Claim(ctx context.Context, key string) (store.Claim, error) {
	claim, err := f.Store.Claim(ctx, key)
	return forgetfulClaim{claim}, err
}

func (c forgetfulClaim) Commit(ctx context.Context, change store.Change) error {
	change.Entries = make([]store.Entry, len(change.Entries))
	return c.Claim.Commit(ctx, change)
}

func TestMemoryDoesNotGrowWithATranscript(t *testing.T) {
	const size = 2 << 20
	h := newHome(t, twoUsers)
	h.batch = 128 << 10
	h.writeLongFile(size)
	var before runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	weighed := &weighing{Store: forgetful{h.db}}
	report, err := h.try(weighed, false)
	h.must(err)
	if grown := int64(weighed.peak) - int64(before.HeapAlloc); grown > size/2 || report.Taken[compactionKind] < 3 {
		t.Errorf("it held %d bytes, and took %v", grown, report.Taken)
	}
}
