// Package approval holds the requests that wait for the owner's decision. No answer means no.
package approval

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/tool"
)

// DefaultTimeout is how long a request waits.
const DefaultTimeout = 30 * time.Minute

// Deny is the decision that refuses.
const Deny tool.Decision = "deny"

// Errors of a [Desk].
var (
	ErrUnknown  = errors.New("no request with that id is waiting; it may have expired or been answered")
	ErrDecision = errors.New("the decision must be allow-once, deny, or allow-always where that is offered")
	// ErrUnconfirmed leaves open whether the decision will still count.
	ErrUnconfirmed = errors.New("the replica that has the request does not answer; it may still get your decision")
	ErrTaken       = errors.New("a request with that id is waiting")
)

// Request is a question to the owner, and its answer once it has one.
type Request struct {
	tool.Request
	ID                  string
	Agent, Session, Run string
	Created, Expires    time.Time
	// Decision is empty while it waits, and if nobody answered. By is who did.
	Decision tool.Decision
	By       string
	// Remote is whether it waits at another replica's desk.
	Remote bool
}

// Decisions lists the answers that the request takes.
func (r Request) Decisions() []tool.Decision {
	if r.Always == "" {
		return []tool.Decision{tool.AllowOnce, Deny}
	}
	return []tool.Decision{tool.AllowOnce, tool.AllowAlways, Deny}
}

// Outcome is the decision as [tool.Approve] returns it.
func (r Request) Outcome() (tool.Decision, error) {
	switch r.Decision {
	case "":
		return "", tool.ErrNoAnswer
	case Deny:
		return "", tool.ErrDenied
	}
	return r.Decision, nil
}

// ParseDecision reads a decision as people type it. It is empty for anything else.
func ParseDecision(word string) tool.Decision {
	switch strings.ToLower(strings.TrimSpace(word)) {
	case "allow-once", "once", "allow", "yes", "y":
		return tool.AllowOnce
	case "allow-always", "always", "a":
		return tool.AllowAlways
	case "deny", "no", "n":
		return Deny
	}
	return ""
}

// Desk is the requests that are open. The zero value is ready, and it is safe for concurrent use.
// They are kept in memory: after a restart nothing is waiting for them.
type Desk struct {
	// Changed, if set, hears of each request when it opens and when it closes.
	Changed func(r Request, open bool)
	// Forward takes the decisions of what was given to [Desk.Mirror] to the desk that has it.
	Forward func(id string, decision tool.Decision, by string)

	mu   sync.Mutex
	open []*Ticket
}

// Ticket is one request at a desk.
type Ticket struct {
	desk    *Desk
	request Request
	done    chan struct{}
	expiry  *time.Timer
}

// Open adds a request. An empty ID and a zero Expires are filled in.
func (d *Desk) Open(r Request) (*Ticket, error) {
	r.ID, r.Created = cmp.Or(r.ID, strings.ToLower(rand.Text()[:8])), time.Now()
	r.Expires = cmp.Or(r.Expires, r.Created.Add(DefaultTimeout))
	return d.add(r, time.Until(r.Expires))
}

func (d *Desk) add(r Request, life time.Duration) (*Ticket, error) {
	t := &Ticket{desk: d, request: r, done: make(chan struct{})}
	d.mu.Lock()
	if d.index(r.ID) >= 0 {
		d.mu.Unlock()
		return nil, ErrTaken
	}
	d.open, t.expiry = append(d.open, t), time.AfterFunc(life, t.Withdraw)
	d.mu.Unlock()
	d.tell(r, true)
	return t, nil
}

// Pending lists the open requests, oldest first.
func (d *Desk) Pending() (all []Request) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, t := range d.open {
		all = append(all, t.request)
	}
	return all
}

// Find returns the open request with an id, in any letter case.
func (d *Desk) Find(id string) (*Ticket, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if i := d.index(id); i >= 0 {
		return d.open[i], nil
	}
	return nil, ErrUnknown
}

// Resolve answers a request. The caller has made sure that by is the owner.
func (d *Desk) Resolve(id string, decision tool.Decision, by string) error {
	t, err := d.Find(id)
	if err != nil {
		return err
	}
	if !slices.Contains(t.Request().Decisions(), decision) {
		return ErrDecision
	}
	if t.Request().Remote {
		return t.forward(decision, by)
	}
	if !t.close(decision, by) {
		return ErrUnknown
	}
	return nil
}

func (d *Desk) index(id string) int {
	return slices.IndexFunc(d.open, func(t *Ticket) bool { return strings.EqualFold(t.request.ID, id) })
}

func (d *Desk) tell(r Request, open bool) {
	if d.Changed != nil {
		d.Changed(r, open)
	}
}

// Request returns the request as it is now.
func (t *Ticket) Request() Request {
	t.desk.mu.Lock()
	defer t.desk.mu.Unlock()
	return t.request
}

// Wait returns the request once it is closed or ctx has ended.
func (t *Ticket) Wait(ctx context.Context) Request {
	select {
	case <-t.done:
	case <-ctx.Done():
	}
	return t.Request()
}

// Withdraw closes the request without an answer, if it is still open.
func (t *Ticket) Withdraw() { t.close("", "") }

func (t *Ticket) close(decision tool.Decision, by string) bool {
	d := t.desk
	d.mu.Lock()
	i := slices.Index(d.open, t)
	if i >= 0 {
		d.open, t.request.Decision, t.request.By = slices.Delete(d.open, i, i+1), decision, by
		t.expiry.Stop()
	}
	d.mu.Unlock()
	if i >= 0 {
		d.tell(t.request, false)
		close(t.done)
	}
	return i >= 0
}
