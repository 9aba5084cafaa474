package movein

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/oldstate"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

func (m *mover) sessions(ctx context.Context) error {
	all, unnamed := m.old.Sessions(ctx)
	if unnamed > 0 {
		m.report.leave(count(unnamed, "transcript file"), "no session names them, as after /new or a deletion")
	}
	listed := len(all)
	all = slices.DeleteFunc(all, func(s oldstate.Session) bool {
		_, rest, _ := sessionkey.Parse(s.Key)
		return strings.HasPrefix(rest, "cron:")
	})
	if runs := listed - len(all); runs > 0 {
		m.report.leave(count(runs, "session")+" of past job runs", "each run starts afresh")
	}
	var done, total int64
	for _, s := range all {
		total += sizeOf(s)
	}
	for _, s := range all {
		read, size := int64(0), sizeOf(s)
		err := m.session(ctx, s, func(bytes int64) {
			read += bytes
			m.progress(done+min(read/4, size), total)
		})
		if err != nil {
			return err
		}
		done += size
		m.progress(done, total)
	}
	if guests := m.report.guests; len(guests) > 0 {
		m.report.note("The main session was shared with %s: %s. Each gets their own messages, and the answers to them, in a session of their own.",
			count(len(guests), "guest"), strings.Join(guests[:min(len(guests), maxListed)], ", "))
	}
	if m.report.guestSteps > 0 {
		m.report.leave(count(m.report.guestSteps, messageKind), "they are tool calls and results from guests' turns, which a guest may not see and which are not the owner's")
	}
	if m.report.abandoned > 0 {
		m.report.leave(count(m.report.abandoned, messageKind), "an edit or a rewind had taken them out of their conversation")
	}
	return nil
}

func sizeOf(s oldstate.Session) (size int64) {
	for _, t := range s.Transcripts {
		size += t.Size
	}
	return size
}

// session tells progress of four times its size: once for finding the branch, and thrice for the rest.
func (m *mover) session(ctx context.Context, s oldstate.Session, progress func(int64)) error {
	sum := sha256.New()
	for _, t := range s.Transcripts {
		fmt.Fprintln(sum, t.ID, t.Stamp)
	}
	stamp, markKey := sum.Sum(nil), takenKey+sessionKind+"/"+s.Key
	before, err := m.db.Value(ctx, markKey)
	if err != nil || slices.Equal(before, stamp) {
		m.report.Before[sessionKind]++
		return err
	}
	c, err := m.newConversation(ctx, s)
	if err != nil {
		return err
	}
	whole, err := c.copy(ctx, progress)
	if err != nil {
		return err
	}
	if m.report.Taken[sessionKind]++; !whole {
		stamp = []byte{0} // so that it is tried again
	}
	end := store.Arrival{Session: s.Key, Values: map[string][]byte{markKey: stamp}}
	if settings := m.settingsOf(s); before == nil && settings != (store.Settings{}) {
		end.Configure = func(own *store.Settings) { *own = own.Over(settings) }
	}
	return m.commit(ctx, end)
}

// settingsOf takes no choice that would let more run unasked.
func (m *mover) settingsOf(s oldstate.Session) store.Settings {
	oneOf := func(word string, known ...string) string {
		if slices.Contains(known, word) {
			return word
		}
		return ""
	}
	settings := store.Settings{
		Label: s.Label, Verbose: oneOf(s.VerboseLevel, "off", "on", "full"), Reasoning: oneOf(s.ReasoningLevel, "off", "on", "stream"),
		Usage: oneOf(s.ResponseUsage, "off", "tokens", "full"), Activation: oneOf(s.GroupActivation, "mention", "always"), Elevated: oneOf(s.ElevatedLevel, "off"),
		Send:  map[string]string{"allow": "on", "deny": "off"}[s.SendPolicy],
		TTS:   oneOf(strings.Replace(s.TTSAuto, "always", "on", 1), "off", "on", "inbound", "tagged"),
		Queue: store.Queue{Mode: store.QueueMode(oneOf(s.QueueMode, "steer", "followup", "collect", "interrupt"))},
		Exec:  store.Exec{Host: oneOf(s.ExecHost, "sandbox"), Security: oneOf(s.ExecSecurity, "deny", "allowlist"), Ask: oneOf(s.ExecAsk, "always")},
	}
	if level := llm.Thinking(s.ThinkingLevel); level.Valid() {
		settings.Thinking = level
	}
	if agent, _, _ := sessionkey.Parse(s.Key); s.SpawnedBy != "" && sessionkey.IsSubagent(s.Key) && !sessionkey.IsSubagent(s.SpawnedBy) {
		settings.Parent = oldstate.CurrentKey(agent, s.SpawnedBy)
	}
	if s.ModelOverride != "" && s.ModelOverrideSource != "auto" { // which is a failover
		name := strings.TrimPrefix(s.ProviderOverride+"/"+s.ModelOverride, "/")
		if settings.Model, _ = m.cfg.ResolveModel(name); settings.Model == "" {
			m.report.leave("the model "+name+" of "+cmp.Or(s.Label, s.Key), "it is not known here, so the agent's own is used")
		}
	}
	return settings
}

func isGroup(key string) bool {
	return slices.ContainsFunc([]string{":group:", ":channel:", ":room:"}, func(kind string) bool { return strings.Contains(":"+key, kind) })
}
