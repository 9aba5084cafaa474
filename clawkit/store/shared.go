package store

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/internal/backoff"
)

// Shared is a store on which several processes, its replicas, serve as one. Each opens it for itself.
// Its claims are each a [Hold] too, and may be read while another goroutine commits.
type Shared interface {
	Store
	News
	// Join makes this process a replica until the store is closed, and returns its name. It may be repeated.
	// The first call's log, or if that is nil [slog.Default], hears of outages and takeovers.
	Join(ctx context.Context, log *slog.Logger) (replica string, err error)
	// Replicas names those that are alive.
	Replicas(ctx context.Context) ([]string, error)
	// Hold takes the sole right to whatever name stands for, or returns [ErrClaimed].
	// It is lost when this replica is cut off, before another can take it.
	Hold(ctx context.Context, name string) (Hold, error)
	// HoldChat is Hold for the right to send a chat's letters.
	HoldChat(ctx context.Context, chat channel.Address) (Hold, error)
	// Head looks at a session's queue without claiming it.
	Head(ctx context.Context, session string) (Head, error)
	// Unattended is [Inbox.Pending] and [Outbox.Unsent], without what a replica holds.
	Unattended(ctx context.Context) (sessions []string, chats []channel.Address, err error)
}

// Head is a session's oldest input. It is zero if there is none.
type Head struct {
	Input
	// Claimed is whether a replica has the session, and Abandoned whether the next claim inherits it.
	Claimed, Abandoned bool
}

// Hold is a right that one replica has at a time.
type Hold interface {
	// Context ends once the hold is given up, or known to be lost.
	Context() context.Context
	// Check waits until it is certain that the hold stands, or returns [ErrClaimLost].
	// It is for just before a deed that the store cannot refuse, and usually costs nothing.
	Check(ctx context.Context) error
	// Inherited reports whether the last holder died, or abandoned it.
	Inherited() bool
	// Release gives it up, and Abandon does so with work half done. Only the first of them counts.
	Release()
	Abandon()
}

// News is how the replicas of a [Shared] store tell each other of things, once they have joined.
type News interface {
	// Publish has the other replicas hear body, in order, and returns at once.
	Publish(topic string, body []byte)
	// Subscribe has hear called with what others publish, one call at a time, so it must be quick.
	// A nil body says that some may be missing, as when a replica has died.
	Subscribe(topic string, hear func(body []byte)) (stop func())
}

// While returns a context that also ends with a hold.
func While(ctx context.Context, hold Hold) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	unwatch := context.AfterFunc(hold.Context(), func() { cancel(ErrClaimLost) })
	return ctx, func() {
		unwatch()
		cancel(nil)
	}
}

// Await is [Shared.Hold] for something that is held only for a moment: it waits for its turn.
func Await(ctx context.Context, shared Shared, name string) (Hold, error) {
	for {
		hold, err := shared.Hold(ctx, name)
		if !errors.Is(err, ErrClaimed) {
			return hold, err
		}
		if !backoff.Sleep(ctx, 20*time.Millisecond) {
			return nil, ctx.Err()
		}
	}
}
