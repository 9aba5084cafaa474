package delivery

import (
	"context"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/internal/backoff"
)

// asShown is the sum of a letter that leaves its message as it is.
const asShown = "any"

// shown is the message that a piece of a draft is in. It is stored, so that it is found again after a crash.
type shown struct {
	id  string
	sum string // of what it shows; empty while that may change
}

func (c *Courier) recall(ctx context.Context, key string) (s shown, ok bool) {
	if key == "" {
		return s, true
	}
	ok = c.persist(ctx, func() error {
		value, err := c.outbox.Value(c.sending, key)
		s.sum, s.id, _ = strings.Cut(string(value), " ")
		return err
	})
	return s, ok
}

func (c *Courier) remember(ctx context.Context, key string, s *shown) bool {
	var value []byte
	if s != nil {
		value = []byte(s.sum + " " + s.id)
	}
	return c.persist(ctx, func() error { return c.outbox.SetValue(c.sending, key, value) })
}

// place makes one attempt to have the chat show a letter: in the message that it replaces, or else in a new one.
func (c *Courier) place(ctx context.Context, via channel.Channel, letter store.Letter) (id string, refusal *channel.SendError) {
	before, ok := c.recall(ctx, letter.Replaces)
	if !ok {
		return "", stopping(ctx)
	}
	if letter.Sum == asShown || before.sum != "" && before.sum == letter.Sum {
		return before.id, nil
	}
	removal := letter.Text == "" && letter.File == nil && letter.Poll == nil
	if editor, every := editorOf(via); editor != nil && before.id != "" {
		if before.sum != "" && !c.remember(ctx, letter.Replaces, &shown{id: before.id}) || !c.awaitEdit(ctx, letter.To) {
			return "", stopping(ctx)
		}
		defer c.markEdit(letter.To, every)
		if !removal {
			refusal = c.attempt(ctx, func(ctx context.Context) error { return editor.Edit(ctx, before.id, letter.Outbound) })
			if refusal == nil || refusal.Failure != channel.Permanent {
				return before.id, refusal
			}
		}
		refusal = c.attempt(ctx, func(ctx context.Context) error { return editor.Delete(ctx, letter.To, before.id) })
		if refusal != nil && refusal.Failure == channel.Transient {
			return "", refusal
		}
	}
	if removal {
		return "", nil
	}
	if letter.Pause > 0 && !backoff.Sleep(ctx, letter.Pause) {
		return "", stopping(ctx)
	}
	refusal = c.attempt(ctx, func(ctx context.Context) (err error) {
		id, err = via.Send(ctx, letter.Outbound)
		return err
	})
	return id, refusal
}

func stopping(ctx context.Context) *channel.SendError { return &channel.SendError{Err: ctx.Err()} }

// editorOf returns nil for a channel whose messages cannot be edited.
func editorOf(via channel.Channel) (channel.Editor, time.Duration) {
	if editor, ok := via.(channel.Editor); ok && via.Info().EditEvery > 0 {
		return editor, via.Info().EditEvery
	}
	return nil, 0
}

func (c *Courier) markEdit(in channel.Address, every time.Duration) {
	chat, until := in.WholeChat(), time.Now().Add(every)
	c.edited.Store(chat, until)
	time.AfterFunc(every, func() { c.edited.CompareAndDelete(chat, until) })
}

func (c *Courier) awaitEdit(ctx context.Context, in channel.Address) bool {
	until, recently := c.edited.Load(in.WholeChat())
	return !recently || backoff.Sleep(ctx, time.Until(until.(time.Time)))
}

func (c *Courier) wakeFor(d *Draft) {
	chat := d.msg.To.WholeChat()
	c.mu.Lock()
	c.due[chat] = append(c.due[chat], d)
	c.mu.Unlock()
	c.chats.Wake(chat)
}

func (c *Courier) takeDue(chat channel.Address) []*Draft {
	c.mu.Lock()
	defer c.mu.Unlock()
	drafts := c.due[chat]
	delete(c.due, chat)
	return drafts
}

// show takes one step of a draft. What fails is left to a later step, or to the answer's letters.
func (c *Courier) show(ctx context.Context, d *Draft) {
	letter, ok := d.next()
	via := c.channels.For(letter.To)
	if !ok || via == nil || ctx.Err() != nil {
		return
	}
	before, _ := c.recall(ctx, letter.Replaces)
	id, refusal := c.place(ctx, via, letter)
	if refusal != nil && refusal.Failure == channel.BadMarkup {
		id, refusal = c.place(ctx, via, asPlain(letter))
	}
	if refusal != nil {
		c.log.Debug("a preview failed", "to", letter.To, "error", refusal)
		backoff.Sleep(ctx, refusal.RetryAfter) // the app means the whole chat
	} else if now := (shown{id, letter.Sum}); now != before {
		if c.remember(ctx, letter.Replaces, &now); d.preview != channel.PreviewOff {
			c.markEdit(letter.To, d.info.EditEvery)
		}
	}
	d.placed(letter, refusal)
}
