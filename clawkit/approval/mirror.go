package approval

import (
	"context"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/tool"
)

// forwardTimeout is how long another replica has to act on a decision.
const forwardTimeout = 5 * time.Second

// Mirror shows a request that waits at another replica's desk, for life unless it is mirrored again.
// With a life of zero it closes, with the decision that it has.
func (d *Desk) Mirror(r Request, life time.Duration) {
	r.Remote = true
	t, err := d.Find(r.ID)
	switch {
	case err != nil && life > 0:
		_, _ = d.add(r, life) // nothing else adds mirrors
	case err != nil || !t.Request().Remote:
	case life > 0:
		t.expiry.Reset(life)
	default:
		t.close(r.Decision, r.By)
	}
}

// Own calls tell with the open requests that are no mirrors. None closes meanwhile, so it must not use the desk.
func (d *Desk) Own(tell func([]Request)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var own []Request
	for _, t := range d.open {
		if !t.request.Remote {
			own = append(own, t.request)
		}
	}
	tell(own)
}

// forward leaves a decision to the desk that has the request, as only that one knows which came first.
func (t *Ticket) forward(decision tool.Decision, by string) error {
	t.desk.Forward(t.Request().ID, decision, by)
	ctx, cancel := context.WithTimeout(context.Background(), forwardTimeout)
	defer cancel()
	switch r := t.Wait(ctx); {
	case r.Decision == decision && r.By == by:
		return nil
	case ctx.Err() != nil:
		return ErrUnconfirmed
	}
	return ErrUnknown
}
