package clawkit

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/hook"
	"github.com/clawkit-go/openclaw/clawkit/lease"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/outbound"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/internal/backoff"
)

// session is a claimed conversation, which one worker takes through its inputs in order.
type session struct {
	*Service
	ctx        context.Context // the service's, or one that ends with the claim too
	key        string
	queue      string // the key of the claim, which for commands that run aside is not the session's
	claim      store.Claim
	window     window
	interrupts *interrupter
	behind     bool                // inputs have had to wait
	slot       *lease.Pool[string] // in which it has a place, if it has
}

// work empties a session's queue. A store that fails is tried again, as the inputs are safe in it.
func (s *Service) work(queue string, interrupts *interrupter) {
	key := strings.TrimPrefix(queue, asidePrefix)
	backoff.Until(s.ctx, func() bool {
		var err error
		if s.replica != nil {
			err = s.replica.attend(key, queue, interrupts)
		} else {
			err = (&session{Service: s, ctx: s.ctx, key: key, queue: queue, interrupts: interrupts}).drain()
		}
		if err != nil && s.ctx.Err() == nil {
			s.log.Error("a session cannot go on; trying again", "session", key, "error", err)
		}
		return err == nil
	})
}

func (s *session) drain() (err error) {
	if s.claim, err = s.store.Claim(s.ctx, s.queue); err != nil {
		return err
	}
	defer s.claim.Release()
	return s.withWindow(s.takeAll)
}

func (s *session) withWindow(work func() error) (err error) {
	if s.queue == s.key {
		if s.window, err = s.windows.load(s.ctx, s.store, s.key, s.claim.Session()); err != nil {
			return err
		}
		defer func() { s.windows.keep(s.key, s.window, s.claim.Session()) }()
	}
	return work()
}

func (s *session) freeSlot() {
	if s.slot != nil {
		s.slot.Release()
		s.slot = nil
	}
}

func (s *session) takeAll() error {
	for s.ctx.Err() == nil {
		inputs, err := s.claim.Inputs(s.ctx)
		_, resumed := s.resuming.LoadAndDelete(s.queue)
		if err != nil || len(inputs) == 0 {
			return err
		}
		if err := s.take(inputs, resumed); err != nil {
			return err
		}
		s.behind = true
	}
	return nil
}

// take does the work of the first input.
func (s *session) take(inputs []store.Input, resumed bool) error {
	if s.queue != s.key {
		inputs[0].Session = s.key
		state, err := s.store.Session(s.ctx, s.key)
		if err == nil {
			s.window, err = readWindow(s.ctx, s.store, s.key, state)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case isRun(inputs[0]):
		s.behind = s.behind || len(inputs) > 1
		return s.runTurn(inputs, resumed)
	case inputs[0].Command == doCommand:
		return s.runCommand(inputs[0])
	default:
		return s.edit(inputs[0])
	}
}

// edit runs a command that changes the log with no model call.
func (s *session) edit(input store.Input) error {
	change, done := store.Change{Consumed: []int64{input.ID}}, reply{to: input}
	switch text := input.Message.Untrusted.Text; input.Command {
	case doReset:
		if err := s.startAfresh(&change, input, "new"); err != nil {
			return err
		}
		done.text = choose(text == "", "Started a new conversation.", "")
	case doErase:
		change.Erase = true
		hook.SessionEnd.Notify(s.ctx, s.setup().hooks, hook.Session{Scope: scopeOf(input), Reason: "deleted"})
	case doInject:
		change.Entries = []store.Entry{{Time: time.Now(), Message: llm.Message{Role: llm.Assistant, Text: text}, Errand: input.For != ""}}
		done.text = outbound.Filter(text).Text
	}
	return s.commit(change, done)
}

// commit stores a step together with its reply, and then sets the reply on its way.
// It outlasts a failing store, so that an answer that was paid for is not asked for again.
func (s *session) commit(change store.Change, r reply) (err error) {
	r = s.vetted(r)
	letters := s.letters(r)
	change.Letters, change.Arrivals = append(change.Letters, letters...), append(reportOf(r), errandEnd(r, len(letters) > 0)...)
	backoff.Until(s.ctx, func() bool {
		err = s.claim.Commit(context.WithoutCancel(s.ctx), change)
		if err == nil || errors.Is(err, store.ErrClaimLost) {
			return true
		}
		s.log.Error("a step cannot be stored; trying again", "session", s.key, "error", err)
		return false
	})
	if err != nil {
		return err
	}
	if s.window.extend(change.Entries); change.Erase {
		s.window = window{}
	}
	s.announce(change)
	s.dispatch(r, change.Letters)
	for _, arrival := range change.Arrivals {
		s.arrived(arrival)
	}
	return nil
}
