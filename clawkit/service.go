package clawkit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/approval"
	"github.com/clawkit-go/openclaw/clawkit/delivery"
	"github.com/clawkit-go/openclaw/clawkit/lease"
	"github.com/clawkit-go/openclaw/clawkit/media"
	"github.com/clawkit-go/openclaw/clawkit/pairing"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/trace"
	"github.com/clawkit-go/openclaw/internal/keyed"
)

// ErrClosed is returned by a [Service] that has stopped.
var ErrClosed = errors.New("clawkit: the bot has stopped")

// observerGrace is how long a stop waits for the hooks that only observe.
const observerGrace = 5 * time.Second

// Service is a running [Bot]. It is safe for concurrent use.
type Service struct {
	current atomic.Pointer[setup]
	store   store.Store
	log     *slog.Logger
	replica *replica // nil unless the store is shared

	updating  sync.Mutex
	accounts  atomic.Pointer[[]*account]
	allFailed chan error // takes the reasons once no account is left
	channels  delivery.Channels
	courier   *delivery.Courier
	desk      pairing.Desk
	files     media.Desk // for agents that have none

	watchers    watchers
	results     watchers // of errands; an event's Text is the key
	askers      sync.Map // run id to *asker
	senders     sync.Map // message id to the channel on which Send hears of it
	approvals   approval.Desk
	delegations delegations
	delegated   *lease.Pool[string] // a slot for each run that a tool started
	pastes      pastes
	floods      floods
	reacting    lease.Queue[string] // keeps a reaction and its removal in order
	stories     trace.Book

	workers  *keyed.Workers[string, interrupter]
	windows  windowCache
	resuming sync.Map              // sessions that the last process left unfinished
	alone    lease.Queue[struct{}] // for runs that are suspected of crashing the process

	ctx     context.Context
	cancel  context.CancelFunc
	stopped chan struct{}
}

// Start runs the bot in the background, until ctx ends or the service is
// closed. It first takes up whatever an earlier process left unfinished.
func (b *Bot) Start(ctx context.Context) (*Service, error) {
	s := &Service{store: b.Store, log: cmp.Or(b.Logger, slog.Default()), allFailed: make(chan error, 1), stopped: make(chan struct{})}
	if s.store == nil {
		s.store = store.NewMemory()
	}
	s.delegated = lease.NewPool[string](maxDelegatedRuns)
	s.desk.Store, s.approvals.Changed = s.store, s.approvalChanged
	if err := s.start(ctx, b); err != nil {
		return nil, fmt.Errorf("clawkit: %w", err)
	}
	return s, nil
}

func (s *Service) start(ctx context.Context, b *Bot) error {
	first, err := b.newSetup(s.log)
	if err != nil {
		return err
	}
	if err := s.join(ctx); err != nil {
		return fmt.Errorf("join the other replicas: %w", err)
	}
	s.adopt(first, b.Channels)
	s.accounts.Store(new([]*account))
	options := delivery.Options{Outbox: s.store, Channels: &s.channels, Logger: s.log, Report: s.attempted}
	var unfinished []string
	if s.replica != nil {
		options.Hold = s.replica.holdChat // and its sweeps find what is unfinished
	} else if unfinished, err = s.store.Pending(ctx); err != nil {
		return fmt.Errorf("read the inbox: %w", err)
	}
	if s.courier, err = delivery.Start(ctx, options); err != nil {
		return err
	}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.workers = keyed.New(s.work)
	for _, key := range unfinished {
		s.resuming.Store(key, true)
		s.workers.Wake(key)
	}
	if s.replica != nil {
		s.replica.start(b.Channels)
	} else {
		s.runAccounts(b.Channels)
	}
	go s.serve()
	return nil
}

func (s *Service) serve() {
	defer close(s.stopped)
	s.keepHouse()
	s.updating.Lock()
	s.runAccounts(nil)
	s.updating.Unlock()
	s.workers.Close()
	s.courier.Close()
	s.replica.close()
	observed, stop := context.WithTimeout(context.WithoutCancel(s.ctx), observerGrace)
	defer stop()
	s.setup().hooks.Wait(observed)
	_ = s.files.Close() // what is left is in a temporary directory
}

// Close stops the service and waits for it. Runs that it interrupts go on at
// the next start, if the store is durable.
func (s *Service) Close() {
	s.cancel()
	<-s.stopped
}

// Store returns the store that the service runs on, for reading.
func (s *Service) Store() store.Store { return s.store }
