package clawkit

import (
	"cmp"
	"context"
	"sync"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

// Ask waits for the answer to a question, in Markdown. It takes its turn in the
// session like any message. Ending ctx stops the run, and as nobody is left to
// hear it, a question is not resumed after a restart.
//
// Files come only with the [RunEnded] event. If the run fails, the text is what a chat would be told and the error says why.
func (s *Service) Ask(ctx context.Context, q Question) (string, error) {
	input, err := s.input(ctx, q, askChannel)
	if err != nil {
		return "", err
	}
	return s.await(ctx, input, q)
}

// Submit stores a question and returns. Like a message from a chat app it is
// answered whatever happens next, and counts once for each ID and session: fresh
// is false for a repeat. The answer is a [RunEnded] event, and in the history.
func (s *Service) Submit(ctx context.Context, q Question) (run string, fresh bool, err error) {
	input, err := s.input(ctx, q, submitChannel)
	if err != nil {
		return "", false, err
	}
	fresh, err = s.submit(ctx, input, q)
	return input.Run, fresh, err
}

func (s *Service) submit(ctx context.Context, input store.Input, q Question) (fresh bool, err error) {
	if s.ctx.Err() != nil {
		return false, ErrClosed
	}
	s.stories.Open(input.Message, input.Session)
	in := intake{Service: s}
	if err := in.admit(ctx, input, !q.Verbatim); err != nil {
		return false, err
	}
	err = in.commit(ctx)
	return in.fresh, err
}

func (s *Service) await(ctx context.Context, input store.Input, q Question) (string, error) {
	a := &asker{ctx: ctx, session: input.Session, watch: q.Watch, end: make(chan Event, 1)}
	if s.replica != nil {
		input.Asker, a.relayed = s.replica.name, make(chan struct{}, 1)
	}
	if _, taken := s.askers.LoadOrStore(input.Run, a); taken {
		return "", badRequest("a question with the id %q is being answered", input.Run)
	}
	defer a.leave()
	defer s.askers.Delete(input.Run)
	if _, err := s.submit(ctx, input, q); err != nil {
		return "", err
	}
	for {
		select {
		case <-a.relayed:
			a.catchUp()
		case end := <-a.end:
			return end.Text, cmp.Or(ctx.Err(), end.Err)
		case <-ctx.Done():
			if s.replica != nil { // it may be running on another
				_, _ = s.Abort(s.ctx, input.Session, input.Run)
			}
			return "", ctx.Err()
		case <-s.ctx.Done():
			return "", cmp.Or(ctx.Err(), ErrClosed)
		}
	}
}

// Abort stops one run of a session, or if run is empty, all that are going on or waiting. It returns their ids.
func (s *Service) Abort(ctx context.Context, session, run string) (aborted []string, err error) {
	in := intake{Service: s}
	meant := func(input store.Input) bool { return isRun(input) && cmp.Or(run, input.Run) == input.Run }
	stop := store.Arrival{Session: session, Cancel: meant}
	note := func(input store.Input) { aborted = append(aborted, input.Run) }
	in.cancelInputs(stop, reply{}, note)
	in.cancelAside(stop, note)
	if err = in.cancelChildren(ctx, stop); err == nil {
		err = in.commit(ctx)
	}
	return aborted, err
}

// asker is a call of Ask that is waiting.
type asker struct {
	ctx     context.Context
	session string
	end     chan Event

	mu    sync.Mutex
	watch func(Event)

	// Events from another replica wait here, so that a slow watcher holds up no other news.
	relayMu sync.Mutex
	backlog []Event
	relayed chan struct{}
	missed  bool // the last audit did not find its input
}

func (a *asker) relay(event Event) {
	a.relayMu.Lock()
	defer a.relayMu.Unlock()
	a.backlog = append(a.backlog, event)
	select {
	case a.relayed <- struct{}{}:
	default:
	}
}

func (a *asker) catchUp() {
	a.relayMu.Lock()
	events := a.backlog
	a.backlog = nil
	a.relayMu.Unlock()
	for _, event := range events {
		a.hear(event)
	}
}

func (s *Service) askerOf(input store.Input) *asker {
	if input.Message.From.Channel != askChannel {
		return nil
	}
	waiting, _ := s.askers.Load(input.Run)
	a, _ := waiting.(*asker)
	return a
}

func (a *asker) leave() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.watch = nil
}

func (a *asker) watched() bool {
	if a == nil {
		return false
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.watch != nil
}

func (a *asker) hear(event Event) {
	if a == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.watch != nil {
		a.watch(event)
	}
	if event.Kind == RunEnded {
		select {
		case a.end <- event:
		default:
		}
	}
}
