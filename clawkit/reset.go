package clawkit

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/hook"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/trace"
)

// resetGrace is how long /new lets the run before it go on, so that an answer that is nearly ready is not lost.
const resetGrace = 3 * time.Second

// reset runs /new. Its text may name a model. The rest is the first message of
// the new conversation, whose answer then stands for the confirmation.
func (o *order) reset(ctx context.Context) error {
	first, rest := cutWord(o.args)
	if strings.EqualFold(first, "soft") && strings.HasPrefix(strings.ToLower(o.typed), "/reset") {
		// Nothing is held between runs but the history, which a soft reset keeps.
		if o.input.Message.Untrusted.Text = rest; rest != "" {
			o.enqueue(o.arrival, o.input)
			return nil
		}
		return o.say("The conversation goes on, and the workspace files are read afresh.")
	}
	if i := slices.IndexFunc(o.choices(), func(c Choice) bool { return c.named(first) }); i >= 0 {
		ref := o.choices()[i].Ref
		o.arrival.Configure, o.args = func(s *store.Settings) { s.Model = ref }, rest
	}
	o.input.Message.Untrusted.Text = o.args
	arrival, reset, hasText := o.arrival, o.input, o.args != "" || len(o.input.Message.Files) > 0
	if reset.Command, arrival.Input = doReset, &reset; hasText {
		reset.Run, reset.Message.Untrusted.Text = "", "quietly"
	}
	o.add(arrival, func(receipt store.Receipt) {
		o.workers.Wake(arrival.Session)
		by := reset
		by.ID = receipt.ID
		o.hurry(by)
		o.replica.publishArrival(by)
	})
	if hasText {
		o.enqueue(o.further("first message"), o.input)
	}
	return ctx.Err()
}

// hurry ends a run that is before a reset, each time that the grace has passed.
func (s *Service) hurry(reset store.Input) {
	time.AfterFunc(resetGrace, func() {
		if s.workers.State(reset.Session).interruptFor(reset) {
			s.hurry(reset)
		}
	})
}

// startAfresh adds a reset to a change. What the chat said before the input goes with the old conversation.
func (s *session) startAfresh(change *store.Change, by store.Input, reason string) error {
	overheard, err := s.claim.Overheard(s.ctx)
	for _, earlier := range overheard {
		if earlier.ID < by.ID && reason == "new" {
			change.Consumed = append(change.Consumed, earlier.ID)
		}
	}
	change.Entries = []store.Entry{{Time: time.Now(), Reset: true}}
	if hooks, state := s.setup().hooks, s.claim.Session(); err == nil && state.End > state.Began {
		if hook.BeforeReset.Used(hooks) {
			hook.BeforeReset.Notify(s.ctx, hooks, hook.Reset{Scope: scopeOf(by), Reason: reason, Messages: asRead(s.window.Messages)})
		}
		hook.SessionEnd.Notify(s.ctx, hooks, hook.Session{Scope: scopeOf(by), Reason: reason})
	}
	return err
}

// asRead returns messages as people see them.
func asRead(messages []llm.Message) (read []llm.Message) {
	for _, m := range messages {
		if entry, ok := readable(store.Entry{Message: m}); ok {
			read = append(read, entry.Message)
		}
	}
	return read
}

// expire starts the conversation afresh if its time was up when the turn's message was written.
func (t *turn) expire() error {
	msg, state := t.lead.Message, t.claim.Session()
	if t.lead.Logged || t.lead.For != "" || t.lead.Report != "" || t.lead.Command != "" || state.End == state.Began {
		return nil
	}
	rule := t.manner.Direct
	if msg.From.Thread != "" {
		rule = t.manner.Thread
	} else if !msg.IsDirect() {
		rule = t.manner.Group
	}
	reason := rule.Due(cmp.Or(state.Heard, state.Updated), msg.Time.In(t.agent.Location))
	if reason == "" {
		return nil
	}
	t.tell(msg, trace.Queue, "the conversation starts afresh, by the "+reason+" reset")
	if err := t.startAfresh(&t.step, t.lead, reason); err != nil {
		return storeError{err}
	}
	return t.commitStep()
}
