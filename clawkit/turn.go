package clawkit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/agentloop"
	"github.com/clawkit-go/openclaw/clawkit/conduct"
	"github.com/clawkit-go/openclaw/clawkit/fallback"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/outbound"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/tool"
	"github.com/clawkit-go/openclaw/clawkit/trace"
)

const defaultTimeout = 30 * time.Minute

// turn is one run of the agent loop, from an input to the commit of its answer.
// Its inputs stay in the inbox until that commit, which is how a restart finds it.
type turn struct {
	*session
	agent    *Agent
	deadline *deadline
	tools    tool.Set
	system   string
	manner   *conduct.Manner
	settings store.Settings
	lead     store.Input   // the input that began it, whose rights it has
	inputs   []store.Input // lead and those that joined it
	overflow []store.Input // past the queue's cap, and so part of this turn
	began    time.Time

	step    store.Change    // gathered since the last commit
	joining store.Change    // becomes part of step with the next user message
	filter  outbound.Stream // of the message being written
	writing bool            // some of that message has been shown
	said    string          // the words that came with tool calls
	logged  int             // how many messages at the end of the window may be this turn's
	outcome Outcome
	spent   store.Total
	notice  string // is added to the reply
	resumed bool   // this run has been counted as a resume

	display
	parcels
	asker     tool.Caller
	revision  []llm.Message // what a hook wants the model to go on with
	revisions int
}

// runTurn answers the first of the queue's inputs. Its error is the store's: the user hears of any other.
func (s *session) runTurn(queue []store.Input, resumed bool) (err error) {
	t := &turn{session: s, lead: queue[0], manner: s.setup().manner(queue[0].Message.From), began: time.Now()}
	if t.settings, err = s.settingsOf(s.ctx, t.lead); err != nil {
		return err
	}
	t.settings.Queue = t.settings.Queue.Over(usualQueue(t.lead))
	if dropped, err := t.shed(queue); dropped || err != nil {
		return err
	}
	for _, input := range queue {
		if input.Logged {
			t.inputs, t.logged = append(t.inputs, input), len(s.window.Messages)
		}
	}
	ctx, cancel := s.interrupts.begin(s.ctx, t.lead)
	defer cancel(nil)

	if t.lead.Message.From.Channel == askChannel {
		if asker := s.askerOf(t.lead); asker != nil {
			defer context.AfterFunc(asker.ctx, func() { cancel(ErrStopped) })()
		} else if !s.replica.awaitedElsewhere(t.lead) {
			return s.commit(store.Change{Consumed: []int64{t.lead.ID}}, reply{})
		}
	}
	if resumed {
		s.stories.Open(t.lead.Message, s.key)
		s.tell(t.lead.Message, trace.Queue, "taken up again after a restart")
	}
	t.openDisplay(resumed || t.lead.Logged)
	defer t.abandonDisplay()
	if resumed && t.lead.Resumes >= maxResumes {
		return t.park()
	}
	if !t.manner.NoTyping && !mutes(t.manner, t.lead, t.settings) {
		defer s.channels.Typing(ctx, t.lead.Message.From)()
	}

	answer, err := t.runInSlot(ctx, resumed)
	if failed, ok := errors.AsType[storeError](err); ok {
		return failed.error
	}
	switch {
	case err == nil:
		return t.finish(answer)
	case s.ctx.Err() != nil:
		return t.suspend()
	default:
		return t.fail(err)
	}
}

// storeError tells a failure to save the run from a failure of the run.
type storeError struct{ error }

func (t *turn) runInSlot(ctx context.Context, resumed bool) (reply, error) {
	if resumed && t.lead.Resumes > 0 {
		// It has seen two crashes. Run alone, it cannot get others blamed for the next.
		alone, err := t.alone.Acquire(ctx, struct{}{})
		if err != nil {
			return reply{}, context.Cause(ctx)
		}
		defer alone.Release()
	}
	if slots := t.slotsFor(t.lead); t.slot == nil {
		if slots.Full() {
			t.tell(t.lead.Message, trace.Queue, "waiting: as many runs are going on as "+choose(t.lead.For == "", "maxConcurrent allows", "sub-agents may have"))
		}
		if slots.Acquire(ctx, senderOfInput(t.lead)) != nil {
			return reply{}, context.Cause(ctx)
		}
		t.slot = slots
	}
	defer t.freeSlot()
	if resumed {
		if err := t.countResume(); err != nil {
			return reply{}, storeError{err}
		}
	}
	return t.run(ctx)
}

func (t *turn) run(ctx context.Context) (r reply, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("panic: %v\n%s", problem, debug.Stack())
		}
	}()
	if t.agent = t.setup().agents[t.lead.Agent]; t.agent == nil {
		return r, errNoAgent
	}
	if timeout := cmp.Or(t.lead.Timeout, t.agent.Timeout, defaultTimeout); timeout > 0 {
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		t.deadline = newDeadline(timeout, func() { cancel(ErrTimeout) })
		defer t.deadline.stop()
	}
	ctx = plugin.WithRuntime(tool.WithApprover(ctx, t.approve), runtime{t.Service, t.lead})
	ctx = fallback.OnFailure(ctx, t.modelFailed)
	if mutes(t.manner, t.lead, t.settings) && t.lead.Command == "" {
		t.tell(t.lead.Message, trace.Queue, "kept without an answer, because of /send or session.sendPolicy")
		t.record(t.open(ctx)...)
		return reply{to: t.lead}, nil
	}
	if t.hasNothingToDo(ctx) {
		return reply{to: t.lead}, nil
	}
	if claimed, ok := t.claimed(ctx); ok {
		return claimed, nil
	}
	if err := t.expire(); err != nil {
		return r, err
	}
	model, err := t.modelFor(ctx, t.agent, t.hookedModel(ctx))
	if err != nil {
		return r, err
	}
	if errand := t.lead.Errand; errand != nil && errand.Cheap && t.lead.Settings.Model == "" {
		model = cmp.Or(t.agent.CheapModel, model)
	}
	t.emit(t.lead, Event{Kind: RunStarted, Aside: t.lead.Command == doAside})
	t.asker = t.caller(t.agent, model, t.lead)
	t.tools = t.toolsFor(ctx, t.agent, t.asker, t.lead, t.settings)
	t.system = paragraphs(t.systemPrompt(ctx, t.agent, t.lead, t.asker, t.tools), t.speechMode().Prompt())
	if ctx, t.made = t.filesOf(t.agent).Begin(ctx, t.lead.Run+"\n"+t.key); t.lead.Logged {
		if err := t.made.Recover(); err != nil {
			t.log.Warn("the files that a run made before a restart cannot be found", "error", err)
		}
	}
	switch t.lead.Command {
	case doTool:
		return t.runTool(ctx)
	case doCompact:
		return t.compact(ctx, t.conversation(model))
	case doAside:
		return t.answerAside(ctx, model)
	}
	return t.converse(ctx, t.watched(t.conversation(model)))
}

func (t *turn) converse(ctx context.Context, model llm.Model) (reply, error) {
	opening := t.open(ctx)
	if ctx.Err() != nil && !t.lead.Logged {
		t.inputs = nil // the model never saw them
		return reply{}, context.Cause(ctx)
	}
	if answered, ok := t.beforeRun(ctx, opening); ok {
		return answered, nil
	}
	added := append(llm.Unanswered(t.window.Messages), opening...)
	if t.record(added...); len(opening) > 0 && !t.usable {
		return reply{to: t.lead}, nil // the problems are the answer
	}
	t.interrupts.yieldTo(t.yieldsTo())
	loop := agentloop.Loop{
		Model: model, System: t.system, Tools: t.tools,
		Thinking: t.thinking(), CacheKey: cacheKey(t.key), Steering: t.steer,
	}
	for event, err := range t.agent.Harness.Run(ctx, loop, slices.Concat(t.window.Messages, added)) {
		if err != nil {
			return reply{}, err
		}
		t.relay(event)
		switch {
		case event.IsAnswer():
			if t.record(event.Message); !t.revise(ctx, event.Message) {
				return t.answerReply(ctx, event.Message), nil
			}
		case event.Kind == agentloop.Added:
			if err := t.save(event.Message); err != nil {
				return reply{}, err
			}
		}
	}
	return reply{}, llm.ErrUnfinished
}

func (t *turn) thinking() llm.Thinking { return cmp.Or(t.settings.Thinking, t.agent.Thinking) }

// yieldsTo is called from other goroutines, so it holds copies.
func (t *turn) yieldsTo() func(store.Input) bool {
	lead, mode := t.lead, t.settings.Queue.Mode
	return func(in store.Input) bool {
		return cmp.Or(in.Settings.Queue.Mode, mode) == store.Interrupt && samePerson(in, lead)
	}
}
