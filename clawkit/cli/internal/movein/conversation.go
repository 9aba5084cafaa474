package movein

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/oldstate"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// conversation copies one of OpenClaw's sessions: into ours of the same key, and for a shared one also into its guests'.
type conversation struct {
	*mover
	session oldstate.Session
	agent   string
	zone    *time.Location
	own     *log
	logs    map[string]*log
	// resumed holds, by session, what an earlier run has taken.
	resumed map[string]cursor
	bytes   int

	// The rest is of the transcript that is being read.
	transcript int
	branch     *oldstate.Branch
	marks      map[int]mark
	last       time.Time
	held       *oldstate.Event // a user's message, until it is known not to be an idle heartbeat
	said       string          // the assistant's last words
	turn       turn
}

func (m *mover) newConversation(ctx context.Context, s oldstate.Session) (*conversation, error) {
	c := &conversation{mover: m, session: s, logs: map[string]*log{}, resumed: map[string]cursor{}, last: time.Now()}
	c.agent, _, _ = sessionkey.Parse(s.Key)
	agent, _ := m.agent(c.agent)
	c.zone = cmp.Or(agent.Timezone, time.Local)
	stored, err := m.db.ValuesUnder(ctx, c.cursorKey(""))
	if err != nil {
		return nil, err
	}
	for key, value := range stored {
		var at cursor
		if err := json.Unmarshal(value, &at); err != nil {
			return nil, err
		}
		key = strings.TrimPrefix(key, c.cursorKey(""))
		c.resumed[key] = at
		if _, err := c.logOf(ctx, key); err != nil {
			return nil, err
		}
	}
	c.own, err = c.logOf(ctx, s.Key)
	return c, err
}

func (c *conversation) cursorKey(to string) string { return cursorKey + c.session.Key + "\n" + to }

func (c *conversation) logOf(ctx context.Context, key string) (l *log, err error) {
	if c.logs[key] == nil {
		c.logs[key], err = c.openLog(ctx, key, c.cursorKey(key), c.resumed[key])
	}
	return c.logs[key], err
}

func (c *conversation) copy(ctx context.Context, progress func(int64)) (whole bool, err error) {
	var find []string
	for _, at := range c.resumed {
		find = append(find, at.Event)
	}
	whole = true
	for i, t := range c.session.Transcripts {
		c.transcript, c.marks, c.turn = i, map[int]mark{}, turn{}
		if c.branch, err = t.Branch(ctx, find, progress); err != nil {
			return false, err
		}
		if i > 0 || c.isReplaced() {
			c.reset(&oldstate.Event{})
		}
		read, err := c.branch.Walk(ctx, func(bytes int64) { progress(3 * bytes) }, func(e *oldstate.Event) error { return c.event(ctx, e) })
		if err = cmp.Or(err, c.release(ctx)); err != nil {
			return false, err
		}
		whole, c.report.abandoned = whole && read, c.report.abandoned+c.branch.Abandoned
	}
	for _, key := range slices.Sorted(maps.Keys(c.logs)) {
		if err := c.logs[key].finish(ctx); err != nil {
			return false, err
		}
		if key != c.session.Key && c.logs[key].begun {
			c.report.guests = append(c.report.guests, c.logs[key].guest)
		}
	}
	return whole, nil
}

// isReplaced reports whether what an earlier run took has since been dropped for a new transcript.
func (c *conversation) isReplaced() bool {
	at, resumed := c.resumed[c.session.Key]
	return resumed && !slices.ContainsFunc(c.session.Transcripts, func(t oldstate.Transcript) bool { return t.ID == at.Transcript })
}

func (c *conversation) event(ctx context.Context, e *oldstate.Event) error {
	if e.AfterDamage { // which may have been anyone's message, so the next answer goes to no guest
		if err := c.release(ctx); err != nil {
			return err
		}
		c.turn = turn{open: true}
	}
	isMessage := e.Type == "message"
	if isMessage && e.Message.Role == "assistant" && c.held != nil && strings.TrimSpace(e.Message.Content.Text()) == "HEARTBEAT_OK" && len(callsOf(e.Message.Content)) == 0 {
		c.held, isMessage = nil, false
	}
	if isMessage || e.Kept || slices.Contains([]string{"compaction", "reset", "custom_message", "branch_summary"}, e.Type) {
		if err := c.release(ctx); err != nil {
			return err
		}
	}
	if e.Kept {
		c.marks[e.Number] = mark{c.own.entries, c.own.messages}
	}
	from, keeps := c.marks[e.KeepFrom]
	switch {
	case isMessage && e.Message.Role == "user":
		c.held = e
	case isMessage || e.Type == "custom_message" || e.Type == "branch_summary":
		return c.message(ctx, e)
	case e.Type == "reset" && !keeps:
		c.reset(e)
	case e.Type == "reset" || e.Type == "compaction":
		if !keeps {
			from = mark{c.own.entries, c.own.messages}
		}
		if c.add(c.own, e, c.own.checkpoint(c.timeOf(e), e.Summary, from)) && e.Type == "compaction" {
			c.report.Taken[compactionKind]++
		}
	}
	return nil
}

func (c *conversation) release(ctx context.Context) error {
	e := c.held
	if c.held = nil; e == nil {
		return nil
	}
	return c.message(ctx, e)
}

func (c *conversation) reset(e *oldstate.Event) {
	c.turn = turn{}
	for _, l := range c.logs {
		if l.state.End > l.state.Began && (l.begun || l.cursor.Transcript != "") {
			c.add(l, e, store.Entry{Time: c.timeOf(e), Reset: true})
		}
	}
}

func (c *conversation) message(ctx context.Context, e *oldstate.Event) error {
	m, ok := c.translate(e)
	if !ok {
		return c.pass(ctx, e)
	}
	shares, err := c.share(ctx, e, m)
	taken := false
	for l, m := range shares {
		taken = c.add(l, e, store.Entry{Time: c.timeOf(e), Message: m}) || taken
		c.bytes += weight(m)
	}
	if taken {
		c.report.Taken[messageKind]++
	} else if len(shares) == 0 && c.turn.guest != nil && !c.isTaken(c.turn.guest.key, e.Number) {
		c.report.guestSteps++
	}
	if err != nil || c.bytes < c.batch {
		return err
	}
	c.bytes = 0
	for _, l := range c.logs {
		if err := l.flush(ctx); err != nil {
			return err
		}
	}
	return nil
}

func weight(m llm.Message) int {
	const overhead = 512
	size := overhead + len(m.Text)
	for _, call := range m.Calls {
		size += len(call.Args)
	}
	for _, image := range m.Images {
		size += len(image.Data)
	}
	return size
}

// add reports whether the entry is new to the log.
func (c *conversation) add(l *log, e *oldstate.Event, entry store.Entry) bool {
	taken := c.isTaken(l.key, e.Number)
	l.add(entry, cursor{Transcript: c.session.Transcripts[c.transcript].ID, Event: e.ID, Number: e.Number}, taken)
	return !taken
}

// isTaken goes by the id of the last event that was taken, as OpenClaw may have rewritten the transcript since.
func (c *conversation) isTaken(key string, number int) bool {
	at, resumed := c.resumed[key]
	if !resumed {
		return false
	}
	switch i := slices.IndexFunc(c.session.Transcripts, func(t oldstate.Transcript) bool { return t.ID == at.Transcript }); {
	case i < 0:
		return c.transcript < len(c.session.Transcripts)-1
	case i != c.transcript:
		return c.transcript < i
	}
	return number <= cmp.Or(c.branch.Numbers[at.Event], at.Number)
}

func (c *conversation) timeOf(e *oldstate.Event) time.Time {
	c.last = cmp.Or(e.Timestamp.Time, e.Message.Timestamp.Time, c.last)
	return c.last
}
