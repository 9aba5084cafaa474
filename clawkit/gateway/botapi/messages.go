package botapi

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

const (
	// sendWait is below the 30 seconds after which clients give up.
	sendWait = 20 * time.Second
	// sendHold is how long a send keeps the client's next request waiting, which is ample to take its place in the queue.
	sendHold = time.Second
)

func (a *api) serveMessages() {
	serveCall(a, protocol.Send, a.send)
	serve(a, protocol.MessagesWhy, a.why)
	serve(a, protocol.DeadLettersList, a.deadLetters)
	serve(a, protocol.DeadLettersRetry, a.retry)
}

func (a *api) send(ctx context.Context, call *gateway.Call, p protocol.SendParams) (result protocol.SendResult, err error) {
	var files []channel.File
	for _, ref := range slices.Compact(slices.DeleteFunc(append([]string{p.MediaURL}, p.MediaURLs...), func(ref string) bool { return ref == "" })) {
		file, err := a.bot.File(ctx, ref)
		if err != nil {
			return result, err
		}
		files = append(files, file)
	}
	to, err := a.bot.Address(channel.Address{Channel: p.Channel, Account: p.AccountID, Chat: p.To, Thread: p.ThreadID})
	if err != nil {
		return result, err
	}
	result, _, err = gateway.Once(ctx, a.server, protocol.Send.Name, p.IdempotencyKey, func() (protocol.SendResult, error) {
		ctx, cancel := context.WithTimeout(ctx, sendWait)
		defer cancel()
		defer time.AfterFunc(sendHold, call.Release).Stop()
		id, err := a.bot.Send(ctx, channel.Outbound{To: to, Text: p.Message, Quote: p.ReplyToID}, files...)
		if errors.Is(err, context.DeadlineExceeded) {
			err = nil // it is stored and will go out; an error would have the client send it twice
		}
		return protocol.SendResult{RunID: p.IdempotencyKey, MessageID: id, Channel: to.Channel}, err
	})
	return result, err
}

func (a *api) why(_ context.Context, p protocol.MessagesWhyParams) (result protocol.MessagesWhyResult, _ error) {
	for _, m := range a.bot.Why(p.Query, cmp.Or(p.Limit, 5)) {
		traced := protocol.TracedMessage{TS: millis(m.Time), Channel: m.From.Channel, AccountID: m.From.Account, Chat: m.From.Chat,
			ID: m.ID, Sender: m.Sender, Preview: m.Preview, SessionKey: m.Session}
		for _, step := range m.Steps {
			traced.Steps = append(traced.Steps, protocol.TraceStep{TS: millis(step.Time), Stage: string(step.Stage), Detail: step.Detail})
		}
		result.Messages = append(result.Messages, traced)
	}
	return result, nil
}

func (a *api) deadLetters(ctx context.Context, _ protocol.Empty) (result protocol.DeadLettersListResult, err error) {
	dead, err := a.bot.Store().Dead(ctx)
	for _, l := range dead[max(len(dead)-1000, 0):] {
		result.Letters = append(result.Letters, protocol.DeadLetter{ID: l.ID, TS: millis(l.Created), Channel: l.To.Channel, AccountID: l.To.Account,
			Chat: l.To.Chat, Answers: l.Answers, Text: cmp.Or(l.Fallback, l.Text), Reason: l.Reason})
	}
	return result, err
}

func (a *api) retry(ctx context.Context, p protocol.DeadLettersRetryParams) (result protocol.DeadLettersRetryResult, err error) {
	dead, err := a.bot.Store().Dead(ctx)
	if err != nil {
		return result, err
	}
	dead = slices.DeleteFunc(dead, func(l store.Letter) bool { return !p.All && l.ID != p.ID })
	if !p.All && len(dead) == 0 {
		return result, invalid("give all, or the id of a letter from deadletters.list")
	}
	return protocol.DeadLettersRetryResult{Retried: len(dead)}, a.bot.Retry(ctx, dead...)
}
