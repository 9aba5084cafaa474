package botapi

import (
	"context"
	"errors"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/clawkit-go/openclaw/clawkit"
	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

// keptRuns is how many ended runs can still be asked about.
const keptRuns = 1000

// runs knows the runs that are going on, and the last that ended.
type runs struct {
	mu        sync.Mutex
	byID      map[string]*run
	ended     []string        // oldest first
	bySession map[string]*run // the one that writes its transcript
	failed    map[string]*run // by session, until its next run
}

type run struct {
	id   string
	done chan struct{} // closed once end is set

	mu             sync.Mutex
	session, agent string
	submitted      bool // through this gateway, so that someone may ask for its answer
	started, ended time.Time
	end            clawkit.Event
	question       *protocol.Message // a submitted one, while the transcript lacks it

	// The text stream.
	text                strings.Builder
	sent                int  // how much of text has been published
	logged, loggedUnits int  // how much of it is in the transcript, in bytes and in UTF-16
	replace             bool // what was published has been withdrawn
	pause               *time.Timer
	chatSeq, agentSeq   int
}

func (rs *runs) get(id string) *run {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return rs.byID[id]
}

func (rs *runs) open(id string) (r *run, isNew bool) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if r = rs.byID[id]; r == nil {
		r, isNew = &run{id: id, done: make(chan struct{})}, true
		rs.byID[id] = r
	}
	return r, isNew
}

func (rs *runs) current(session string) *run {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return rs.bySession[session]
}

// begin and retire need r.mu.
func (rs *runs) begin(r *run) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.bySession[r.session] = r
	delete(rs.failed, r.session)
}

func (rs *runs) retire(r *run) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.bySession[r.session] == r {
		delete(rs.bySession, r.session)
	}
	if r.submitted && r.end.Err != nil && !errors.Is(r.end.Err, clawkit.ErrStopped) {
		rs.failed[r.session] = r
	} else {
		r.question = nil
	}
	if rs.ended = append(rs.ended, r.id); len(rs.ended) > keptRuns {
		maps.DeleteFunc(rs.failed, func(_ string, old *run) bool { return old.id == rs.ended[0] })
		delete(rs.byID, rs.ended[0])
		rs.ended = rs.ended[1:]
	}
}

func (rs *runs) failure(session string) *protocol.FailedRun {
	rs.mu.Lock()
	r := rs.failed[session]
	rs.mu.Unlock()
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return &protocol.FailedRun{RunID: r.id, ErrorMessage: r.end.Text, Message: r.question}
}

func (rs *runs) forgetFailure(session string) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	delete(rs.failed, session)
}

// drop forgets a run that was opened and of which nothing has been heard.
func (rs *runs) drop(r *run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.started.IsZero() && r.ended.IsZero() {
		rs.mu.Lock()
		defer rs.mu.Unlock()
		delete(rs.byID, r.id)
	}
}

func (rs *runs) active() int {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return len(rs.byID) - len(rs.ended)
}

func (r *run) isDone() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

func (r *run) sessionKey() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.session
}

// wait reports whether the run ended before ctx or the caller's connection did.
func (r *run) wait(ctx context.Context, call *gateway.Call) bool {
	select {
	case <-r.done:
	case <-ctx.Done():
	case <-call.Context().Done():
	}
	return r.isDone()
}

// The statuses of a submitted run.
const (
	started  = "started"
	inFlight = "in_flight"
	finished = "ok"
)

// submit starts a run, once for each id. The run is nil for a repeat of one from before this process.
func (a *api) submit(ctx context.Context, q clawkit.Question) (r *run, status string, err error) {
	if q.Session, _, err = a.bot.SessionKey(q.Agent, q.Session); err != nil {
		return nil, "", err
	}
	q.Owner = true
	r, isNew := a.runs.open(q.ID)
	r.mu.Lock()
	if isNew {
		r.session, r.question = q.Session, protocol.TextMessage("user", q.Text, now())
		for _, file := range q.Files {
			r.question.Content = append(r.question.Content, protocol.Content{Type: "file", Name: file.Name})
		}
	}
	r.submitted = r.submitted || r.ended.IsZero()
	session, known := r.session, r.submitted
	r.mu.Unlock()
	if session != q.Session {
		return nil, "", invalid("the idempotencyKey %q was used for another session; use a new one for each message", q.ID)
	}
	if !known {
		return nil, finished, nil
	} else if r.isDone() {
		return r, finished, nil
	}
	_, fresh, err := a.bot.Submit(ctx, q)
	switch {
	case fresh:
		return r, started, nil
	case !isNew:
		return r, inFlight, err
	}
	if a.runs.drop(r); a.bot.Busy(q.Session) {
		return nil, inFlight, err
	}
	return nil, finished, err
}
