package clawkit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/compaction"
	"github.com/clawkit-go/openclaw/clawkit/hook"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/outbound"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/trace"
)

func scopeOf(in store.Input) hook.Scope {
	return hook.Scope{Agent: in.Agent, Session: in.Session, Chat: in.Message.From, Sender: in.Message.Sender, Owner: in.Owner}
}

// vetted returns a reply as the hooks let it go out.
func (s *Service) vetted(r reply) reply {
	hooks := s.setup().hooks
	if r.text == "" && len(r.files) == 0 || !hook.MessageSending.Used(hooks) {
		return r
	}
	// It outlasts a shutdown, as the reply is about to be committed.
	event, err := hook.MessageSending.Fire(context.WithoutCancel(s.ctx), hooks, hook.Sending{Scope: scopeOf(r.to), To: *cmp.Or(r.to.DeliverTo, &r.to.Message.From), Text: r.text})
	if r.text = outbound.Filter(event.Text).Text; err != nil {
		s.tell(r.to.Message, trace.Answer, err.Error())
		r.opening, r.text, r.files = "", "", nil
	}
	return r
}

// gated reports whether each message must pass hooks, and so cannot slip into a run that has begun.
func (t *turn) gated() bool {
	hooks := t.setup().hooks
	return hook.InboundClaim.Used(hooks) || hook.BeforeDispatch.Used(hooks) || hook.BeforeAgentRun.Used(hooks) || hook.BeforeAgentReply.Used(hooks)
}

// claimed offers the message to the hooks that may take it over.
func (t *turn) claimed(ctx context.Context) (reply, bool) {
	for _, point := range [...]hook.Point[hook.Inbound]{hook.InboundClaim, hook.BeforeDispatch} {
		if t.lead.Logged || point == hook.BeforeDispatch && t.lead.Command != "" {
			break
		}
		if !point.Used(t.setup().hooks) {
			continue
		}
		event, err := point.Fire(ctx, t.setup().hooks, hook.Inbound{Scope: scopeOf(t.lead), Message: t.whole(ctx)})
		if errors.As(err, new(*hook.Blocked)) {
			return failure(t.lead, err), true
		}
		if event.Handled {
			t.tell(t.lead.Message, trace.Queue, "taken over by a hook at "+string(point))
			return reply{to: t.lead, text: outbound.Filter(event.Reply).Text}, true
		}
	}
	return reply{}, false
}

// whole returns the messages that begin the turn as one, so that none gets past a hook behind the lead.
func (t *turn) whole(ctx context.Context) channel.Inbound {
	msg := t.lead.Message
	if t.lead.Command == "" {
		t.gather(ctx)
		for _, in := range t.inputs[1:] {
			msg.Untrusted.Text, msg.Files = paragraphs(msg.Untrusted.Text, in.Message.Untrusted.Text), slices.Concat(msg.Files, in.Message.Files)
		}
	}
	return msg
}

func (t *turn) hookedModel(ctx context.Context) string {
	event, _ := hook.BeforeModelResolve.Fire(ctx, t.setup().hooks, hook.ModelChoice{Scope: scopeOf(t.lead), Text: t.lead.Message.Untrusted.Text, Model: t.settings.Model})
	return event.Model
}

// beforeRun lets hooks add to the prompt and the opening messages. It reports true if one has ended the run.
func (t *turn) beforeRun(ctx context.Context, opening []llm.Message) (reply, bool) {
	hooks, scope := t.setup().hooks, scopeOf(t.lead)
	if hooks == nil {
		return reply{}, false
	}
	var texts []string
	for _, m := range opening {
		words, _ := ownWords(m.Text)
		texts = append(texts, words)
	}
	text := cmp.Or(strings.Join(texts, "\n"), t.lead.Message.Untrusted.Text)
	prompt, _ := hook.BeforePromptBuild.Fire(ctx, hooks, hook.Prompt{Scope: scope, Text: text})
	if t.system = paragraphs(t.system, prompt.System); len(opening) == 0 {
		return reply{}, false // it passed the rest before the restart
	}
	if _, err := hook.BeforeAgentRun.Fire(ctx, hooks, hook.Run{Scope: scope, Text: text, System: t.system, History: slices.Clip(t.window.Messages)}); errors.As(err, new(*hook.Blocked)) {
		t.log.Info("a hook has blocked a run", "session", t.key, "error", err)
		return failure(t.lead, err), true
	}
	if state := t.claim.Session(); state.End == state.Began {
		hook.SessionStart.Notify(ctx, hooks, hook.Session{Scope: scope})
	}
	if prompt.Context != "" {
		opening[len(opening)-1].Text += "\n" + outbound.Internal("A plugin adds this, as information:\n"+prompt.Context)
	}
	turn, _ := hook.BeforeAgentReply.Fire(ctx, hooks, hook.Turn{Scope: scope, Text: text})
	if turn.Handled {
		t.record(slices.Concat(llm.Unanswered(t.window.Messages), opening, []llm.Message{{Role: llm.Assistant, Text: turn.Reply}})...)
	}
	return reply{to: t.lead, text: outbound.Filter(turn.Reply).Text}, turn.Handled
}

// forHistory returns a message as the hooks let it be stored.
func (t *turn) forHistory(m llm.Message) llm.Message {
	if hooks := t.setup().hooks; m.Role != llm.Tool && hook.BeforeMessageWrite.Used(hooks) {
		event, err := hook.BeforeMessageWrite.Fire(context.WithoutCancel(t.ctx), hooks, hook.Write{Scope: scopeOf(t.lead), Role: m.Role, Text: m.Text})
		if m.Text = event.Text; err != nil {
			m.Text, m.Images, m.Reasoning, m.State = "(This message was not kept.)", nil, "", nil
		}
	}
	return m
}

// revise reports whether a hook has sent an answer back to the model.
func (t *turn) revise(ctx context.Context, answer llm.Message) bool {
	hooks := t.setup().hooks
	if !hook.BeforeAgentFinalize.Used(hooks) || t.revisions == hook.MaxRevisions {
		return false
	}
	event, _ := hook.BeforeAgentFinalize.Fire(ctx, hooks, hook.Finalize{Scope: scopeOf(t.lead), Answer: outbound.Filter(answer.Text).Text, Revisions: t.revisions})
	if event.Revise == "" {
		return false
	}
	t.revisions, t.revision = t.revisions+1, []llm.Message{{Role: llm.User, Text: outbound.Internal("That answer was not sent. Answer again: " + event.Revise)}}
	t.withdraw()
	return true
}

func (t *turn) ended(r reply) {
	hooks := t.setup().hooks
	if hooks == nil {
		return
	}
	var problem string
	if r.err != nil {
		problem = r.err.Error()
	}
	answer := paragraphs(r.before, r.text)
	hook.AgentEnd.Notify(t.ctx, hooks, hook.RunEnd{Scope: scopeOf(t.lead), Text: t.lead.Message.Untrusted.Text, Answer: answer, Error: problem,
		Usage: t.outcome.Usage, DurationMs: time.Since(t.began).Milliseconds()})
	if t.lead.Parent != nil {
		parent := scopeOf(*t.lead.Parent)
		parent.Session = t.lead.ParentSession
		hook.SubagentEnded.Notify(t.ctx, hooks, hook.Subagent{Scope: parent, Child: t.key, Label: t.settings.Label, Answer: answer, Error: problem})
	}
}

// hookCompaction takes the first call for a summary as the start of a compaction.
func (t *turn) hookCompaction(c *compaction.Conversation) {
	if !hook.BeforeCompaction.Used(t.setup().hooks) {
		return
	}
	toldAt := int64(-1)
	c.SummaryModel = tapped{cmp.Or(c.SummaryModel, c.Model), func(llm.Event) {
		if start := t.claim.Session().Start; start != toldAt {
			toldAt = start
			t.tellCompaction(hook.BeforeCompaction)
		}
	}}
}

func (t *turn) tellCompaction(point hook.Point[hook.Compaction]) {
	if hooks := t.setup().hooks; point.Used(hooks) {
		w := t.window
		point.Notify(t.ctx, hooks, hook.Compaction{Scope: scopeOf(t.lead), Messages: len(w.Messages), Tokens: llm.Request{Messages: w.Messages}.Tokens(), Summary: w.Checkpoint.Summary})
	}
}
