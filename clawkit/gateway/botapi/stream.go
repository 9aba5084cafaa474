package botapi

import (
	"cmp"
	"errors"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/clawkit-go/openclaw/clawkit"
	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

// deltaInterval spaces out text events, each of which repeats the whole reply so far.
const deltaInterval = 75 * time.Millisecond

// hear turns the bot's events into the protocol's.
func (a *api) hear(e clawkit.Event) {
	a.counts.add(e)
	switch e.Kind {
	case clawkit.AccountChanged:
		gateway.Publish(a.server, protocol.HealthChanged, a.channelHealth())
	case clawkit.SessionChanged:
		a.runs.forgetFailure(e.Session)
		a.sessionChanged(e.Session, "changed")
	case clawkit.ApprovalOpened:
		gateway.Publish(a.server, protocol.ApprovalRequested, Approval(e.Approval))
	case clawkit.ApprovalClosed:
		gateway.Publish(a.server, protocol.ApprovalResolved, resolved(e.Approval))
	case clawkit.MessageLogged:
		a.messageLogged(e)
	default:
		r, _ := a.runs.open(e.Run)
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.ended.IsZero() {
			r.session, r.agent = e.Session, e.Agent
			a.advance(r, e)
		}
	}
}

// messageLogged first publishes the text of an answer, so that clients can swap that for the message.
func (a *api) messageLogged(e clawkit.Event) {
	event := protocol.SessionMessageEvent{SessionKey: e.Session, MessageSeq: e.Entry.Number + 1}
	to := gateway.Topic(e.Session)
	heard := a.server.Listeners(to) > 0
	if r := a.runs.current(e.Session); r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		if event.RunID = r.id; e.Entry.Message.Role == llm.Assistant {
			if heard {
				a.flush(r)
			}
			r.markLogged()
		}
		r.question = nil // it is the first that a run logs
	}
	if heard {
		event.Message = message(e.Entry, 0)
		gateway.Publish(a.server, protocol.SessionMessage, event, to)
	}
}

func (r *run) markLogged() {
	for _, c := range r.text.String()[r.logged:] {
		r.loggedUnits += utf16.RuneLen(c)
	}
	r.logged = r.text.Len()
}

func (a *api) advance(r *run, e clawkit.Event) {
	switch e.Kind {
	case clawkit.RunStarted:
		if r.started = time.Now(); !e.Aside {
			a.runs.begin(r)
		}
		a.step(r, "lifecycle", protocol.AgentData{Phase: "start", StartedAt: millis(r.started), Aside: e.Aside})
		a.sessionChanged(r.session, "run-start")
	case clawkit.TextAdded:
		if r.text.WriteString(e.Text); r.pause == nil {
			a.flushAndPause(r)
		}
	case clawkit.TextWithdrawn:
		r.setText(e.Text)
	case clawkit.ToolStarted:
		a.flush(r)
		a.step(r, "tool", protocol.AgentData{Phase: "start", Name: e.Call.Name, ToolCallID: e.Call.ID, Args: arguments(e.Call)}, gateway.Cap(protocol.CapToolEvents))
	case clawkit.ToolEnded:
		m := e.Entry.Message
		result := map[string]any{"content": []protocol.Content{{Type: "text", Text: m.Text}}}
		a.step(r, "tool", protocol.AgentData{Phase: "result", Name: m.ToolName, ToolCallID: m.CallID, Result: result, IsError: m.IsError}, gateway.Cap(protocol.CapToolEvents))
	case clawkit.Compacted:
		a.step(r, "compaction", protocol.AgentData{Phase: "end"})
	case clawkit.ModelFailed:
		if failed, ok := errors.AsType[*llm.Error](e.Err); ok {
			a.step(r, "fallback", protocol.AgentData{Model: failed.Model, Error: string(failed.Class)})
		}
	case clawkit.RunEnded:
		a.conclude(r, e)
	}
}

// setText notes whether clients can get there by adding to what they have.
func (r *run) setText(text string) {
	if !strings.HasPrefix(text, r.text.String()[:r.sent]) {
		r.sent, r.replace = 0, true
	}
	reworded := !strings.HasPrefix(text, r.text.String()[:r.logged])
	r.text.Reset()
	if r.text.WriteString(text); reworded { // the transcript has it, in the model's words
		r.logged, r.loggedUnits = 0, 0
		r.markLogged()
	}
}

func (a *api) flushAndPause(r *run) {
	if r.pause = nil; !a.flush(r) {
		return
	}
	r.pause = time.AfterFunc(deltaInterval, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		a.flushAndPause(r)
	})
}

func (a *api) flush(r *run) (published bool) {
	text := r.text.String()
	if len(text) == r.sent || a.server.Listeners() == 0 {
		return false
	}
	delta := text[r.sent:]
	a.step(r, "assistant", protocol.AgentData{Text: text, Delta: delta, Replace: r.replace, Logged: r.loggedUnits})
	a.chat(r, protocol.ChatEvent{State: protocol.ChatDelta, Message: protocol.TextMessage("assistant", text, now()), DeltaText: delta, Replace: r.replace})
	r.sent, r.replace = len(text), false
	return true
}

func (a *api) conclude(r *run, e clawkit.Event) {
	r.ended, r.end = time.Now(), e
	lifecycle := protocol.AgentData{Phase: "end", StartedAt: millis(r.started), EndedAt: millis(r.ended)}
	last := protocol.ChatEvent{State: protocol.ChatFinal, Usage: tokens(e.Usage), StopReason: stopReason(e.Stop)}
	switch {
	case e.Err == nil:
		r.setText(e.Text)
	case errors.Is(e.Err, clawkit.ErrStopped):
		last, lifecycle.Aborted = protocol.ChatEvent{State: protocol.ChatAborted}, true
	default:
		last = protocol.ChatEvent{State: protocol.ChatError, ErrorMessage: e.Text, ErrorKind: errorKind(e.Err)}
		lifecycle.Phase, lifecycle.Error = "error", e.Text
	}
	if a.flush(r); r.text.Len() > 0 && last.State != protocol.ChatError {
		last.Message = protocol.TextMessage("assistant", r.text.String(), now())
	}
	if r.submitted && len(e.Files)+len(e.Buttons) > 0 {
		last.Message = cmp.Or(last.Message, &protocol.Message{Role: "assistant", Timestamp: now()})
		enclose(last.Message, e)
	}
	lifecycle.Logged = r.loggedUnits
	a.step(r, "lifecycle", lifecycle)
	a.chat(r, last)
	a.sessionChanged(r.session, "run-end")

	if r.pause != nil {
		r.pause.Stop()
	}
	if r.text.Reset(); !r.submitted && e.Err == nil {
		r.end.Text = "" // nobody will ask for the answer of a chat app's run
	}
	r.sent, r.logged, r.loggedUnits = 0, 0, 0
	a.runs.retire(r)
	close(r.done)
}

func (a *api) chat(r *run, event protocol.ChatEvent) {
	r.chatSeq++
	event.RunID, event.SessionKey, event.AgentID, event.Seq = r.id, r.session, r.agent, r.chatSeq
	gateway.Publish(a.server, protocol.Chat, event)
}

func (a *api) step(r *run, stream string, data protocol.AgentData, to ...gateway.Audience) {
	r.agentSeq++
	data.SessionKey = r.session
	gateway.Publish(a.server, protocol.AgentStream, protocol.AgentEvent{RunID: r.id, Seq: r.agentSeq, Stream: stream, TS: now(), Data: data}, to...)
}

// sessionsTopic cannot be a session's key, each of which is the topic of its messages.
const sessionsTopic = "sessions"

func (a *api) sessionChanged(key, reason string) {
	gateway.Publish(a.server, protocol.SessionsChanged, protocol.SessionsChangedEvent{SessionKey: key, Reason: reason, TS: now()}, gateway.Topic(sessionsTopic))
}

func errorKind(err error) string {
	switch class := llm.ClassOf(err); {
	case class == llm.Timeout || errors.Is(err, clawkit.ErrTimeout):
		return "timeout"
	case class == llm.RateLimit:
		return "rate_limit"
	case class == llm.ContextOverflow:
		return "context_length"
	default:
		return "unknown"
	}
}
