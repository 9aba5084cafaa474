package movein

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/channel/irc"
	"github.com/clawkit-go/openclaw/clawkit/channel/telegram"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/compaction"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

const (
	mainKey  = "agent:main:main"
	mainFile = "agents/main/sessions/11111111-1111-4111-8111-111111111111.jsonl"
	twoUsers = `commands: { ownerAllowFrom: ["telegram:101"] }, channels: { telegram: { botToken: "1:x", allowFrom: [101, 102] } },`
)

// home is a user's, with our store in memory.
type home struct {
	testing.TB
	dir   string
	db    store.Store
	batch int
}

func newHome(t testing.TB, config string) *home {
	h := &home{t, t.TempDir(), store.NewMemory(), batchBytes}
	h.write("openclaw.json", "{"+config+"}")
	return h
}

// withFiles is a home with the older generation of state.
func withFiles(t testing.TB, config string) *home {
	h := newHome(t, config)
	h.must(os.CopyFS(h.path(""), os.DirFS("testdata/files")))
	h.write("../bin/tool", "")
	return h
}

func (h *home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *home) path(name string) string { return filepath.Join(h.dir, ".openclaw", name) }

func (h *home) write(name, text string) {
	h.must(os.MkdirAll(filepath.Dir(h.path(name)), 0o700))
	h.must(os.WriteFile(h.path(name), []byte(text), 0o600))
}

func (h *home) read(name string) string {
	text, err := os.ReadFile(h.path(name))
	h.must(err)
	return string(text)
}

func (h *home) try(db store.Store, dry bool) (*Report, error) {
	m := &mover{Host: &host.Host{}, db: db, dry: dry, batch: h.batch, progress: func(done, total int64) {
		if done > total {
			h.Errorf("progress is %d of %d", done, total)
		}
	}}
	m.Environ = []string{"HOME=" + h.dir}
	h.must(m.Plugins.Add(telegram.Plugin(), irc.Plugin()))
	var err error
	m.cfg, err = m.LoadConfig(h.Context())
	h.must(err)
	return &m.report, m.run(h.Context(), h.dir)
}

// run imports, and checks that the report has each text.
func (h *home) run(texts ...string) *Report {
	h.Helper()
	report, err := h.try(h.db, false)
	h.must(err)
	h.holds(report.String(), texts...)
	return report
}

// holds checks for each part, or for its absence if it starts with "!".
func (h *home) holds(text string, parts ...string) {
	h.Helper()
	for _, part := range parts {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(text, part) == absent {
			h.Errorf("want %q to be there: %v, in:\n%s", part, !absent, text)
		}
	}
}

func (h *home) value(key string) string {
	value, err := h.db.Value(h.Context(), key)
	h.must(err)
	return string(value)
}

// shown is what a model would be shown of a session, without the headings of messages.
func (h *home) shown(key string) (texts []string) {
	state, err := h.db.Session(h.Context(), key)
	h.must(err)
	entries, err := h.db.Log(h.Context(), key, state.Start, state.End)
	h.must(err)
	var history compaction.History
	for _, entry := range entries {
		if entry.Checkpoint != nil {
			history = history.After(*entry.Checkpoint)
		} else {
			history.Messages = append(history.Messages, entry.Message)
		}
	}
	for _, m := range history.View(1 << 20) {
		text := m.Text[strings.LastIndexAny(m.Text, "]\n")+1:]
		for _, call := range m.Calls {
			text += call.Name + call.Args
		}
		texts = append(texts, strings.TrimSpace(text)+strings.Repeat("(image)", len(m.Images)))
	}
	return texts
}

func (h *home) shows(key string, want ...string) {
	h.Helper()
	if got := h.shown(key); !slices.Equal(got, want) {
		h.Errorf("%s shows\n%.2000q, want\n%.2000q", key, got, want)
	}
}

// chat adds to a session as our own bot would.
func (h *home) chat(key string, entries ...store.Entry) {
	claim, err := h.db.Claim(h.Context(), key)
	h.must(err)
	defer claim.Release()
	h.must(claim.Commit(h.Context(), store.Change{Entries: entries}))
}

func said(text string) store.Entry {
	return store.Entry{Message: llm.Message{Role: llm.User, Text: text}}
}

// event is a line of a transcript that follows the one before it. From is a sender on Telegram, or empty for the assistant.
func event(id, from, text string) string {
	quoted, _ := json.Marshal(text)
	if from == "" {
		return fmt.Sprintf(`{"type":"message","id":%q,"timestamp":1,"message":{"role":"assistant","content":[{"type":"text","text":%s}]}}`+"\n", id, quoted)
	}
	return fmt.Sprintf(`{"type":"message","id":%q,"timestamp":1,"message":{"role":"user","content":%s,"__openclaw":{"senderId":%q,"transport":{"channel":"telegram"}}}}`+"\n", id, quoted, from)
}

func summary(text, keep string) string {
	return fmt.Sprintf(`{"type":"compaction","id":%q,"summary":%q,"firstKeptEntryId":%q}`+"\n", text, text, keep)
}

func (h *home) writeMain(events ...string) {
	h.write("agents/main/sessions/sessions.json", `{"main": {"sessionId": "11111111-1111-4111-8111-111111111111"}}`)
	h.write(mainFile, strings.Join(events, ""))
}

var errPowerCut = errors.New("power cut")

// failing is a store that takes only so many more commits.
type failing struct {
	store.Store
	left int
}

func (f *failing) Claim(ctx context.Context, key string) (store.Claim, error) {
	if f.left--; f.left < 0 {
		return nil, errPowerCut
	}
	return f.Store.Claim(ctx, key)
}

func (f *failing) Accept(ctx context.Context, arrivals ...store.Arrival) ([]store.Receipt, error) {
	if f.left--; f.left < 0 {
		return nil, errPowerCut
	}
	return f.Store.Accept(ctx, arrivals...)
}
