package delivery

import (
	"context"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/internal/permit"
)

type holdKey struct{}

// drainHeld looks again after each release, for the letters of a courier that found the chat held.
func (c *Courier) drainHeld(ctx context.Context, chat channel.Address, take func(context.Context, channel.Address) (store.Hold, error)) {
	for drafts := c.takeDue(chat); ctx.Err() == nil; drafts = nil {
		hold, err := take(ctx, chat)
		if err != nil {
			for _, draft := range drafts {
				draft.placed(store.Letter{}, &channel.SendError{Err: err})
			}
			return
		}
		held, stop := store.While(ctx, hold)
		emptied := c.drain(context.WithValue(held, holdKey{}, hold), chat, drafts)
		stop()
		if hold.Release(); !emptied {
			return
		}
		if letters, _ := c.outbox.Letters(ctx, chat); len(letters) == 0 {
			return
		}
	}
}

// callContext is for one call of an adapter. If ctx has a hold on the chat, it waits until that is certain, and so
// does the adapter's pacer. The call ends with the hold, so that it does not repeat another courier's.
func (c *Courier) callContext(ctx context.Context) (context.Context, func(), error) {
	hold, held := ctx.Value(holdKey{}).(store.Hold)
	call, cancel := context.WithTimeout(c.sending, sendTimeout)
	if !held {
		return call, cancel, nil
	}
	call, stop := store.While(call, hold)
	return permit.With(call, hold.Check), func() { stop(); cancel() }, hold.Check(ctx)
}
