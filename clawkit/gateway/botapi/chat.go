package botapi

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"time"

	"github.com/clawkit-go/openclaw/clawkit"
	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

const (
	maxHistory      = 6 << 20 // about the most bytes of text in one page of history
	maxPendingChars = 20_000
)

func (a *api) serveChat() {
	serveCall(a, protocol.ChatSend, a.chatSend)
	serve(a, protocol.ChatHistory, a.history)
	serve(a, protocol.ChatImages, a.images)
	serve(a, protocol.ChatStartup, a.history)
	serve(a, protocol.ChatAbort, func(ctx context.Context, p protocol.ChatAbortParams) (protocol.ChatAbortResult, error) {
		ids, err := a.abort(ctx, p.AgentID, p.SessionKey, p.RunID)
		return protocol.ChatAbortResult{OK: true, Aborted: len(ids) > 0, RunIDs: ids}, err
	})
	serveCall(a, protocol.ChatInject, func(ctx context.Context, call *gateway.Call, p protocol.ChatInjectParams) (result protocol.ChatInjectResult, err error) {
		key, _, err := a.bot.SessionKey(p.AgentID, p.SessionKey)
		if err != nil {
			return result, err
		}
		if p.Label != "" {
			p.Message = "[" + p.Label + "]\n\n" + p.Message
		}
		if a.bot.Busy(key) {
			call.Release() // an abort of the run before it must get through
		}
		id, err := a.bot.Inject(ctx, key, p.Message)
		return protocol.ChatInjectResult{OK: true, MessageID: id}, err
	})
}

func (a *api) chatSend(ctx context.Context, call *gateway.Call, p protocol.ChatSendParams) (result protocol.RunStarted, err error) {
	if p.Deliver {
		return result, invalid("to deliver an answer to a chat app, call agent with deliver, channel and to")
	}
	q := clawkit.Question{
		ID: p.IdempotencyKey, Agent: p.AgentID, Session: p.SessionKey, Text: p.Message, Verbatim: p.SuppressCommandInterpretation,
		Thinking: llm.Thinking(p.Thinking), Timeout: time.Duration(p.TimeoutMs) * time.Millisecond, Queue: store.QueueMode(p.QueueMode),
	}
	if q.Files, err = uploads(p.Attachments); err != nil {
		return result, err
	}
	if err := limit(call, &q); err != nil {
		return result, err
	}
	r, status, err := a.submit(ctx, q)
	if status == started {
		if ahead := a.runs.current(r.sessionKey()); ahead != nil && ahead != r {
			a.sessionChanged(r.sessionKey(), "queued") // or other clients hear of it only when its turn comes
		}
	}
	return protocol.RunStarted{RunID: q.ID, Status: status}, err
}

func (a *api) abort(ctx context.Context, agent, session, run string) ([]string, error) {
	key, _, err := a.bot.SessionKey(agent, session)
	if err != nil {
		return nil, err
	}
	return a.bot.Abort(ctx, key, run)
}

func (a *api) history(ctx context.Context, p protocol.ChatHistoryParams) (result protocol.ChatHistoryResult, err error) {
	info, err := a.describe(ctx, p.AgentID, p.SessionKey)
	if err != nil {
		return result, err
	}
	result = protocol.ChatHistoryResult{SessionKey: info.Key, SessionID: info.SessionID, ThinkingLevel: info.ThinkingLevel, SessionInfo: &info, Defaults: a.defaults(info.AgentID)}
	if p.Offset == 0 {
		if result.PendingInputs, result.InFlightRun, err = a.unfinished(ctx, info.Key); err != nil {
			return result, err
		}
		result.FailedRun = a.runs.failure(info.Key)
	}
	// Small pages, so that one of long messages can end early and the next still begins at the right place.
	const page = 25
	next, last, size := p.Offset, p.Offset+cmp.Or(p.Limit, 200), 0
	for result.HasMore = true; result.HasMore && next < last && size < maxHistory; {
		count := min(page, last-next)
		entries, more, err := a.bot.History(ctx, info.Key, count, next)
		if err != nil {
			return result, err
		}
		for _, entry := range slices.Backward(entries) {
			m := message(entry, cmp.Or(p.MaxChars, 500_000))
			result.Messages, size = append(result.Messages, m), size+len(m.Text())
		}
		result.HasMore, next = more, next+count
	}
	if slices.Reverse(result.Messages); result.HasMore {
		result.NextOffset = next
	}
	return result, nil
}

func (a *api) images(ctx context.Context, p protocol.ChatImagesParams) (result protocol.ChatImagesResult, err error) {
	key, _, err := a.bot.SessionKey("", p.SessionKey)
	if err != nil {
		return result, err
	}
	state, err := a.bot.Store().Session(ctx, key)
	if err != nil {
		return result, err
	} else if p.Seq <= state.Began || p.Seq > state.End {
		return result, invalid("the conversation has no message %d; take seq from chat.history", p.Seq)
	}
	entries, err := a.bot.Store().Log(ctx, key, p.Seq-1, p.Seq)
	for _, entry := range entries {
		for _, image := range entry.Message.Images {
			result.Images = append(result.Images, protocol.Content{Type: "image", MIMEType: image.MIME, Data: base64.StdEncoding.EncodeToString(image.Data)})
		}
	}
	return result, err
}

// unfinished returns what a session has besides its transcript. It is read before that,
// so that what is committed meanwhile is seen twice and not never.
func (a *api) unfinished(ctx context.Context, key string) (pending []protocol.PendingInput, going *protocol.InFlightRun, err error) {
	if r := a.runs.current(key); r != nil {
		going = r.inFlight()
	}
	inputs, err := a.bot.Store().Waiting(ctx, key)
	for _, in := range inputs {
		if in.Logged || in.Command != "" || in.Errand != nil || in.Report != "" {
			continue
		}
		m := protocol.TextMessage("user", shorten(in.Message.Untrusted.Text, maxPendingChars), millis(in.Message.Time))
		for _, file := range in.Message.Files {
			m.Content = append(m.Content, protocol.Content{Type: "file", Name: file.Name, MIMEType: file.MIME})
		}
		pending = append(pending, protocol.PendingInput{RunID: in.Run, Message: *m})
	}
	return pending, going, err
}

// inFlight is nil for a run that has ended since it was found.
func (r *run) inFlight() *protocol.InFlightRun {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.ended.IsZero() {
		return nil
	}
	return &protocol.InFlightRun{RunID: r.id, Seq: r.agentSeq, Text: r.text.String(), Logged: r.loggedUnits}
}
