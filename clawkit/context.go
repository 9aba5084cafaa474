package clawkit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/compaction"
	"github.com/clawkit-go/openclaw/clawkit/hook"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/trace"
)

// compactionPause is how long a failed summary is not paid for again, unless the model refuses the history.
const compactionPause = 15 * time.Minute

// conversation is a model as this turn uses it: metered, and kept inside its window.
func (t *turn) conversation(model llm.Model) *compaction.Conversation {
	agent := t.agent
	conversation := &compaction.Conversation{
		Model: t.metered(model), Engine: agent.Engine, Checkpoint: t.window.Checkpoint,
		Idle: time.Since(t.claim.Session().Updated), Save: t.saveCheckpoint, Failed: t.compactionFailed,
		Paused: time.Since(t.window.failedAt) < compactionPause,
	}
	if agent.SummaryModel != nil {
		conversation.SummaryModel = t.metered(agent.SummaryModel)
	} else if agent.CheapModel != nil {
		conversation.SummaryModel = t.metered(agent.CheapModel)
	}
	t.hookCompaction(conversation)
	if agent.Remember != nil && isPrivate(t.lead) {
		conversation.Remember = func(notes string) {
			if err := agent.Remember(time.Now().In(agent.Location), notes); err != nil {
				t.log.Warn("notes could not be saved before a summary", "session", t.key, "error", err)
			}
		}
	}
	return conversation
}

func (t *turn) metered(model llm.Model) llm.Model {
	setup := t.setup()
	return setup.hooks.Model(scopeOf(t.lead), setup.meter.Model(model, t.agent.CheapModel, payerOf(t.key, t.lead), t.called))
}

func (t *turn) called(call store.Call) {
	// One call waits for the step that it leads to. More are a summary's or failed attempts, and a crash must not lose them.
	if len(t.step.Calls) > 0 && t.commit(store.Change{Calls: t.step.Calls}, reply{}) == nil {
		t.step.Calls = nil
	}
	t.step.Calls = append(t.step.Calls, call)
	t.spent.Add(call)
	t.outcome.Model, t.outcome.Usage = call.Model, t.outcome.Usage.Plus(call.Usage)
	t.tell(t.lead.Message, trace.Model, fmt.Sprintf("%s, %d tokens in %v", call.Model, call.Usage.Total(), time.Since(call.Time).Round(time.Millisecond)))
}

func (t *turn) modelFailed(err *llm.Error) {
	t.tell(t.lead.Message, trace.Model, "failed: "+err.Error())
	t.emit(t.lead, Event{Kind: ModelFailed, Err: err})
}

// saveCheckpoint first commits what is gathered, as a checkpoint counts from the end of the log.
func (t *turn) saveCheckpoint(c compaction.Checkpoint) error {
	if err := t.commitStep(); err != nil {
		return err
	}
	t.tell(t.lead.Message, trace.Model, "the history was compacted")
	t.emit(t.lead, Event{Kind: Compacted})
	t.notice = ""
	t.step.Entries = []store.Entry{t.window.entryFor(c)}
	defer t.tellCompaction(hook.AfterCompaction)
	return t.commitStep()
}

func (t *turn) compactionFailed(err error) {
	t.log.Warn("a history could not be compacted, and stays whole", "session", t.key, "error", err)
	t.window.failedAt = time.Now()
	t.notice = "(This conversation is long, and I could not summarise it; nothing is lost. " + explain(err) + ")"
}

// compact runs /compact.
func (t *turn) compact(ctx context.Context, conversation *compaction.Conversation) (reply, error) {
	req := llm.Request{System: t.system, Tools: t.tools.Specs(), Messages: t.window.Messages}
	before, after, err := conversation.Compact(ctx, req, t.lead.Message.Untrusted.Text)
	r := reply{to: t.lead, text: fmt.Sprintf("Compacted from about %d to %d tokens.", before, after)}
	switch {
	case err != nil && ctx.Err() != nil:
		return r, context.Cause(ctx)
	case err != nil && !errors.As(err, new(storeError)):
		t.notice = "The history stays as it was."
	case before == after:
		r.text = "There is nothing to compact."
	}
	return r, err
}

// cacheKey names a session to the provider without giving away the chat ids in its key.
func cacheKey(session string) string {
	sum := sha256.Sum256([]byte(session))
	return fmt.Sprintf("%x", sum[:16])
}
