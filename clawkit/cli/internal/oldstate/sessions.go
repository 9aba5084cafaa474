package oldstate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
)

// Session is one conversation.
type Session struct {
	Key string
	Choices
	// Transcripts are its histories, each of which replaced the one before.
	Transcripts []Transcript
}

// Choices are what was set for a session.
type Choices struct {
	Label, SpawnedBy, ChatType                           string
	ProviderOverride, ModelOverride, ModelOverrideSource string
	ThinkingLevel, VerboseLevel, ReasoningLevel          string
	ElevatedLevel, ExecHost, ExecSecurity, ExecAsk       string
	SendPolicy, GroupActivation, ResponseUsage           string
	TTSAuto, QueueMode                                   string
}

// Sessions lists the sessions of all agents, and counts the files of transcripts that no session names.
func (s *State) Sessions(ctx context.Context) (all []Session, unnamed int) {
	taken := map[string]bool{}
	add := func(sessions []Session) {
		for _, session := range sessions {
			if !taken[session.Key] {
				all, taken[session.Key] = append(all, session), true
			}
		}
	}
	for _, a := range s.agents {
		add(s.storedSessions(ctx, a))
	}
	for _, a := range append(slices.Clip(s.agents), agent{id: sessionkey.DefaultAgent, dir: s.Dir}) { // the last is from before there were agents
		listed := s.listedSessions(a)
		add(listed)
		unnamed += countUnnamed(filepath.Join(a.dir, "sessions"), listed)
	}
	return all, unnamed
}

// CurrentKey returns a session's key as it is spelt today.
func CurrentKey(agent, key string) string {
	if own, rest, ok := sessionkey.Parse(key); ok {
		agent, key = own, rest
	}
	parts := strings.Split(key, ":")
	if i := slices.Index(parts, "dm"); i >= 0 && i < min(3, len(parts)-1) {
		parts[i] = string(sessionkey.Direct)
	}
	if len(parts) == 2 && parts[0] == "group" && strings.HasSuffix(parts[1], "@g.us") {
		parts = slices.Insert(parts, 0, "whatsapp")
	}
	prefix := "agent:" + sessionkey.AgentID(agent) + ":"
	_, rest, _ := sessionkey.Parse(prefix + strings.Join(parts, ":"))
	return prefix + rest
}

func (s *State) storedSessions(ctx context.Context, a agent) (all []Session) {
	if a.db.has(ctx, "transcript_events", "") && !a.db.has(ctx, "session_nodes", "") {
		s.check(a.db.path, errors.New("its sessions are in a layout from before 2026.9; let OpenClaw 2026.9.6 run doctor --fix first"))
		return nil
	}
	type window struct {
		ID  string `json:"session_id"`
		Key string `json:"session_key"`
	}
	earlier := map[string][]string{}
	for _, w := range query[window](ctx, a.db, "session_windows", "SELECT session_id, session_key FROM session_windows ORDER BY created_at, rowid") {
		earlier[w.Key] = append(earlier[w.Key], w.ID)
	}
	stored := s.storedTranscripts(ctx, a)
	for _, node := range query[struct {
		Key     string            `json:"session_key"`
		Current string            `json:"current_session_id"`
		Entry   embedded[Choices] `json:"entry"`
	}](ctx, a.db, "session_nodes", "SELECT session_key, current_session_id, iif(json_valid(entry_json), entry_json, NULL) AS entry FROM session_nodes ORDER BY 1") {
		session := Session{Key: CurrentKey(a.id, node.Key), Choices: node.Entry.value}
		for _, id := range append(slices.DeleteFunc(earlier[node.Key], func(id string) bool { return id == node.Current }), node.Current) {
			t := stored[id]
			t.ID, t.state, t.name = id, s, fmt.Sprint(s.name(a.db.path), ", transcript ", id, ", event ")
			session.Transcripts = append(session.Transcripts, t)
		}
		all = append(all, session)
	}
	return all
}

// listedSessions streams the list, which holds a copy of all skills for each session. The newest is first.
func (s *State) listedSessions(a agent) (all []Session) {
	name := filepath.Join(a.dir, sessionList)
	file, err := os.Open(name)
	if !s.check(name, err) {
		return nil
	}
	defer file.Close()
	list, updated := json.NewDecoder(asText(file)), map[string]Time{}
	open, err := list.Token()
	for err == nil && open == json.Delim('{') && list.More() {
		var token json.Token
		var text json.RawMessage
		if token, err = list.Token(); err == nil {
			err = list.Decode(&text)
		}
		var entry struct {
			Choices
			SessionID, SessionFile string
			UpdatedAt              Time
		}
		key, _ := token.(string)
		if err != nil || !s.check(name+", session "+key, decode(text, &entry)) && entry.SessionID == "" {
			continue
		}
		t := s.fileTranscript(filepath.Dir(name), key, entry.SessionID, entry.SessionFile)
		all, updated[t.ID] = append(all, Session{CurrentKey(a.id, key), entry.Choices, []Transcript{t}}), entry.UpdatedAt
	}
	if end, _ := list.Token(); err != nil || end != json.Delim('}') {
		s.check(name, fmt.Errorf("it is cut short or not JSON after %d sessions, so any later ones are not read; mend it, and import again", len(all)))
	}
	slices.SortStableFunc(all, func(a, b Session) int {
		return cmp.Or(updated[b.Transcripts[0].ID].Compare(updated[a.Transcripts[0].ID].Time), strings.Compare(a.Key, b.Key))
	})
	return all
}

// fileTranscript looks only beside the list, as sessionFile is a path on whichever machine wrote it.
func (s *State) fileTranscript(dir, key, id, file string) Transcript {
	names := []string{file, id + ".jsonl"}
	if _, topic, ok := strings.Cut(key, ":topic:"); ok {
		names = slices.Insert(names, 1, id+"-topic-"+topic+".jsonl")
	}
	for _, name := range names {
		name = filepath.Join(dir, path.Base(strings.ReplaceAll(name, `\`, "/")))
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			return Transcript{ID: id, Size: info.Size(), Stamp: fmt.Sprint(info.Size()), state: s, name: s.name(name) + ":", file: name, read: fileLines(name)}
		}
	}
	if file != "" {
		s.Damaged("session "+key, errors.New("its transcript is missing"))
	}
	return Transcript{ID: id, state: s}
}

func countUnnamed(dir string, listed []Session) (count int) {
	named := map[string]bool{}
	for _, session := range listed {
		named[filepath.Base(session.Transcripts[0].file)] = true
	}
	files, _ := os.ReadDir(dir) // its list has told of any fault
	for _, file := range files {
		name := file.Name()
		if strings.Contains(name, ".jsonl") && !named[name] && !slices.ContainsFunc([]string{".migrated", ".lock", ".trajectory", ".bak"}, func(mark string) bool { return strings.Contains(name, mark) }) {
			count++
		}
	}
	return count
}
