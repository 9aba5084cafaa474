// Package oldstate reads what OpenClaw has stored, in its JSON files and in the
// SQLite databases that replaced them. It changes none of them.
package oldstate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clawkit-go/openclaw/internal/json5"
)

// MaxRecord is the most bytes of one line of a transcript, or of a JSON file other than the list of sessions.
const MaxRecord = 64 << 20

const (
	sharedDatabase = "state/openclaw.sqlite"
	agentDatabase  = "agent/openclaw-agent.sqlite"
	sessionList    = "sessions/sessions.json"
	jobsFile       = "cron/jobs.json"
	devicesFile    = "devices/paired.json"
	approvalsFile  = "exec-approvals.json"
	allowFromEnd   = "-allowFrom.json"
)

var errTooLong = fmt.Errorf("it is over %d MiB", MaxRecord>>20)

// Exists reports whether OpenClaw has stored anything in a state directory.
func Exists(dir string) bool {
	for _, pattern := range []string{sharedDatabase, "agents/*/" + agentDatabase, "agents/*/" + sessionList, sessionList, jobsFile, devicesFile, approvalsFile, "credentials/*" + allowFromEnd} {
		if found, _ := fs.Glob(os.DirFS(dir), pattern); len(found) > 0 { // the patterns are well-formed
			return true
		}
	}
	return false
}

// State is one state directory. Where both generations hold a thing, the database's counts.
type State struct {
	Dir string
	// Scratch is a directory that is made for copies of databases, and removed by Close.
	Scratch string
	// Damaged is told of each thing that cannot be read, and reading goes on. No error quotes content.
	Damaged func(where string, err error)

	shared *database
	agents []agent
}

// agent is one agent's folder, with its database if it has one.
type agent struct {
	id, dir string
	db      *database
}

// Open opens the databases. It fails only if one is being written, or cannot be copied.
func (s *State) Open(ctx context.Context) (err error) {
	if err := os.RemoveAll(s.Scratch); err != nil { // of a run that was killed
		return err
	}
	if s.shared, err = s.openDatabase(ctx, s.path(sharedDatabase), newestShared); err != nil {
		return err
	}
	elsewhere := map[string]string{} // for an agentDir in the config
	for _, row := range table[struct {
		Agent string `json:"agent_id"`
		Path  string `json:"path"`
	}](ctx, s.shared, "agent_databases") {
		elsewhere[row.Agent] = s.path(row.Path)
	}
	folders, err := os.ReadDir(s.path("agents"))
	s.check("agents", err)
	for _, folder := range folders {
		id := folder.Name()
		if info, err := os.Stat(s.path("agents/" + id)); err != nil || !info.IsDir() {
			continue
		}
		if own := s.path("agents/" + id + "/" + agentDatabase); exists(own) || elsewhere[id] == "" {
			elsewhere[id] = own
		}
	}
	for _, id := range sortedKeys(elsewhere) {
		db, err := s.openDatabase(ctx, elsewhere[id], newestAgent)
		if err != nil {
			return err
		}
		s.agents = append(s.agents, agent{id, s.path("agents/" + id), db})
	}
	return nil
}

// Close returns [ErrRunning] if a database was written while it was read.
func (s *State) Close() error {
	err := s.shared.close()
	for _, a := range s.agents {
		if closed := a.db.close(); err == nil {
			err = closed
		}
	}
	return errors.Join(err, os.RemoveAll(s.Scratch))
}

func (s *State) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, filepath.FromSlash(name))
}

// name is how a file is called in a report.
func (s *State) name(path string) string {
	return strings.TrimPrefix(path, s.Dir+string(filepath.Separator))
}

// check reports whether all is well. What is absent is not damaged.
func (s *State) check(where string, err error) bool {
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, context.Canceled) {
		s.Damaged(s.name(where), err)
	}
	return err == nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func asText(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// readJSON reads a small file, which its owner may have edited.
func (s *State) readJSON(name string, into any) bool {
	file, err := os.Open(s.path(name))
	if !s.check(name, err) {
		return false
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(asText(file), MaxRecord+1))
	if len(text) > MaxRecord {
		err = errTooLong
	}
	if !s.check(name, err) {
		return false
	}
	value, err := json5.Parse(string(text))
	if syntax, ok := errors.AsType[*json5.SyntaxError](err); ok {
		line, _ := json5.Position(string(text), syntax.Offset)
		return s.check(fmt.Sprint(name, ":", line), errors.New(syntax.Problem))
	}
	return s.check(name, err) && s.check(name, convert(plain(value), into))
}

func plain(v json5.Value) any {
	switch v.Kind {
	case json5.Object:
		members := map[string]any{}
		for _, item := range v.Items {
			members[item.Key] = plain(item)
		}
		return members
	case json5.Array:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = plain(item)
		}
		return items
	case json5.Null:
		return nil
	case json5.Bool, json5.Number:
		if json.Valid([]byte(v.Text)) {
			return json.RawMessage(v.Text)
		}
	}
	return v.Text
}

func convert(from, into any) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return decode(text, into)
}

// decode has errors that a user can read, and that quote nothing.
func decode(text []byte, into any) error {
	err := json.Unmarshal(text, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return errors.New("it is not the kind of JSON value that belongs there")
		}
		return fmt.Errorf("its %s is of the wrong type", wrong.Field)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return errors.New("it is cut short, or not JSON")
	}
	return err
}
