// Package delivery gets the outbox into the chats: in order within a chat, at
// least once, and without one chat ever waiting for another. A [Draft] shows an
// answer while it is being written.
package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/internal/backoff"
	"github.com/clawkit-go/openclaw/internal/keyed"
)

const (
	// MaxAge is how long a letter is tried before it is given up.
	MaxAge = 48 * time.Hour

	sendTimeout = time.Minute
	// closeGrace lets a send that is in flight finish, so that a restart does not repeat it.
	closeGrace = 5 * time.Second
)

// ErrNoAccount reports a letter that waits because its account is not running.
var ErrNoAccount = errors.New("its account is not running")

// Options are the parts of a [Courier]. Outbox and Channels are required.
type Options struct {
	Outbox   store.Outbox
	Channels *Channels
	// Logger unset means [slog.Default].
	Logger *slog.Logger
	// Report, if set, hears of each attempt to send a letter.
	Report func(Attempt)
	// Hold, if set, takes the right to send a chat's letters, where several couriers share the outbox. A chat
	// for which it fails is left until the next wake. Such a courier looks at no chat before it is woken.
	Hold func(ctx context.Context, chat channel.Address) (store.Hold, error)
}

// Attempt is one try at sending a letter.
type Attempt struct {
	Letter store.Letter
	// MessageID is the app's id of the message, if Err is nil.
	MessageID string
	Err       error
	// Final is whether the letter has left the outbox, sent or given up.
	Final bool
}

// Courier sends the letters of an outbox.
type Courier struct {
	outbox   store.Outbox
	channels *Channels
	log      *slog.Logger
	report   func(Attempt)
	chats    *keyed.Workers[channel.Address, struct{}]
	edited   sync.Map // chat to the time before which it takes no further edit

	mu  sync.Mutex
	due map[channel.Address][]*Draft

	stop, abort context.CancelFunc
	sending     context.Context // outlives the courier's own context by closeGrace
}

// Start returns a courier that is already sending whatever the outbox holds.
// It works until ctx ends or it is closed, and must be closed either way.
func Start(ctx context.Context, opts Options) (*Courier, error) {
	c := &Courier{outbox: opts.Outbox, channels: opts.Channels, log: cmp.Or(opts.Logger, slog.Default()), report: opts.Report, due: map[channel.Address][]*Draft{}}
	if c.report == nil {
		c.report = func(Attempt) {}
	}
	c.sending, c.abort = context.WithCancel(context.WithoutCancel(ctx))
	ctx, c.stop = context.WithCancel(ctx)
	if opts.Hold != nil {
		c.chats = keyed.New(func(chat channel.Address, _ *struct{}) { c.drainHeld(ctx, chat, opts.Hold) })
		return c, nil
	}
	c.chats = keyed.New(func(chat channel.Address, _ *struct{}) { c.drain(ctx, chat, c.takeDue(chat)) })
	if err := c.WakeAll(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// WakeAll looks at the whole outbox again, as after an account has come back.
func (c *Courier) WakeAll(ctx context.Context) error {
	waiting, err := c.outbox.Unsent(ctx)
	if err != nil {
		return fmt.Errorf("read the outbox: %w", err)
	}
	c.WakeChats(waiting...)
	return nil
}

// WakeChats tells the courier that chats may have letters waiting.
func (c *Courier) WakeChats(chats ...channel.Address) {
	for _, chat := range chats {
		c.chats.Wake(chat.WholeChat())
	}
}

// Wake tells the courier that letters have been committed to the outbox.
func (c *Courier) Wake(letters []store.Letter) {
	for _, letter := range letters {
		c.chats.Wake(letter.To.WholeChat())
	}
}

// Close stops sending. What is unsent stays in the outbox.
func (c *Courier) Close() {
	c.stop()
	defer c.abort()
	defer time.AfterFunc(closeGrace, c.abort).Stop()
	c.chats.Close()
}

// drain shows the drafts, which were taken before it, last, so that none overtakes a letter that was committed before it.
func (c *Courier) drain(ctx context.Context, chat channel.Address, drafts []*Draft) (emptied bool) {
	for more := true; more && ctx.Err() == nil; {
		var letters []store.Letter
		c.persist(ctx, func() (err error) {
			letters, err = c.outbox.Letters(c.sending, chat)
			return err
		})
		for _, letter := range letters {
			if !c.deliver(ctx, letter) {
				return false
			}
		}
		more = len(letters) == store.Page
	}
	for _, draft := range drafts {
		c.show(ctx, draft)
	}
	return true
}

// deliver reports whether the letter has left the outbox.
func (c *Courier) deliver(ctx context.Context, letter store.Letter) bool {
	for failures := 1; ctx.Err() == nil; failures++ {
		via := c.channels.For(letter.To)
		if time.Since(letter.Created) > MaxAge {
			return c.bury(ctx, letter, fmt.Sprintf("it could not be sent within %.0f hours", MaxAge.Hours()))
		}
		if via == nil {
			c.report(Attempt{Letter: letter, Err: ErrNoAccount})
			return false
		}
		id, refusal := c.place(ctx, via, letter)
		switch {
		case refusal == nil:
			defer c.report(Attempt{Letter: letter, MessageID: id, Final: true})
			return c.persist(ctx, func() error { return c.outbox.Sent(c.sending, letter) })
		case refusal.Failure == channel.BadMarkup && !letter.Plain:
			c.log.Warn("the app refused a message's markup; sending it as plain text", "to", letter.To, "error", refusal)
			c.report(Attempt{Letter: letter, Err: refusal})
			letter = asPlain(letter)
		case refusal.Failure == channel.Transient:
			if ctx.Err() != nil {
				return false
			}
			pause := max(refusal.RetryAfter, backoff.Delay(failures))
			c.log.Warn("a send failed and will be tried again", "to", letter.To, "in", pause.Round(time.Millisecond), "error", refusal)
			c.report(Attempt{Letter: letter, Err: refusal})
			backoff.Sleep(ctx, pause)
		case letter.File != nil:
			c.log.Warn("the app refused a file", "to", letter.To, "error", refusal)
			c.report(Attempt{Letter: letter, Err: refusal})
			letter = withoutFile(letter)
		default:
			return c.bury(ctx, letter, refusal.Error())
		}
	}
	return false
}

// attempt makes one call of an adapter.
func (c *Courier) attempt(ctx context.Context, call func(context.Context) error) (refusal *channel.SendError) {
	ctx, cancel, err := c.callContext(ctx)
	defer cancel()
	if err != nil {
		return &channel.SendError{Err: err}
	}
	defer func() {
		// Left alone, this letter would end the process at every start.
		if problem := recover(); problem != nil {
			refusal = &channel.SendError{Failure: channel.Permanent, Err: fmt.Errorf("the adapter crashed: %v", problem)}
		}
	}()
	if err := call(ctx); errors.Is(err, errors.ErrUnsupported) {
		refusal = &channel.SendError{Failure: channel.Permanent, Err: err}
	} else if err != nil && !errors.As(err, &refusal) {
		refusal = &channel.SendError{Err: err}
	}
	return refusal
}

func (c *Courier) bury(ctx context.Context, letter store.Letter, reason string) bool {
	c.log.Error("a message was given up", "to", letter.To, "reason", reason)
	defer c.report(Attempt{Letter: letter, Err: errors.New(reason), Final: true})
	if letter.Replaces != "" && !c.remember(ctx, letter.Replaces, nil) {
		return false
	}
	return c.persist(ctx, func() error { return c.outbox.Bury(c.sending, letter.ID, reason) })
}

// persist outlasts a store that is failing, since going on without it would repeat messages.
func (c *Courier) persist(ctx context.Context, use func() error) bool {
	return backoff.Until(ctx, func() bool {
		err := use()
		if err != nil {
			c.log.Error("the outbox is failing; trying again", "error", err)
		}
		return err == nil
	})
}
