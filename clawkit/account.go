package clawkit

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
)

// AccountStatus is how one channel is doing.
type AccountStatus struct {
	Channel channel.Channel
	// Running is false once the account has stopped for good.
	Running bool
	// Connected is true from when it says that it can receive, or does, until it has a Problem.
	Connected bool
	// Problem is why it cannot receive, or nil.
	Problem     error
	LastInbound time.Time
}

// Accounts describes the bot's channels, in their order.
func (s *Service) Accounts() []AccountStatus {
	accounts := *s.accounts.Load()
	all := make([]AccountStatus, len(accounts))
	for i, a := range accounts {
		all[i] = a.change(func(*AccountStatus) {})
	}
	return all
}

// account is one running channel, and the sink that it writes to.
type account struct {
	service   *Service
	channel   channel.Channel
	info      channel.Info
	cancel    context.CancelFunc
	done      chan struct{}
	menuStale chan struct{}
	held      atomic.Bool // by this replica

	mu       sync.Mutex
	status   AccountStatus
	reported time.Time // when another replica last said that it holds it
}

// runAccounts makes these the running channels. Old ones end first, as an app may allow only one connection.
func (s *Service) runAccounts(channels []channel.Channel) {
	next := make([]*account, len(channels))
	for _, a := range *s.accounts.Load() {
		if i := slices.IndexFunc(channels, a.is); i >= 0 {
			next[i] = a
		} else {
			a.cancel()
			<-a.done
		}
	}
	var starts []func()
	for i, ch := range channels {
		if next[i] == nil {
			ctx, cancel := context.WithCancel(s.ctx)
			a := &account{service: s, channel: ch, info: ch.Info(), cancel: cancel, done: make(chan struct{}), menuStale: make(chan struct{}, 1), status: AccountStatus{Channel: ch, Running: true}}
			next[i], starts = a, append(starts, func() { a.run(ctx) })
		}
	}
	s.accounts.Store(&next)
	for _, start := range starts {
		go start()
	}
}

func (a *account) is(ch channel.Channel) bool {
	return reflect.ValueOf(ch).Comparable() && ch == a.channel
}

// run reports a failure and stops no other account.
func (a *account) run(ctx context.Context) {
	defer close(a.done)
	if menu, ok := a.channel.(channel.Menu); ok {
		var keeping sync.WaitGroup
		keeping.Go(func() { a.keepMenu(ctx, menu) })
		defer keeping.Wait()
		defer a.cancel()
	}
	err := a.receive(ctx)
	if err == nil || ctx.Err() != nil {
		return
	}
	a.change(func(status *AccountStatus) { status.Running, status.Connected, status.Problem = false, false, err })
	a.service.watchers.tell(Event{Kind: AccountChanged})
	a.service.log.Error("an account has stopped", "account", a.info.Address(), "error", err)

	var reasons []error
	for _, other := range a.service.Accounts() {
		if other.Running {
			return
		}
		reasons = append(reasons, fmt.Errorf("%s: %w", other.Channel.Info().Address(), other.Problem))
	}
	select {
	case a.service.allFailed <- errors.Join(reasons...):
	default:
	}
}

// change returns the status as it was before.
func (a *account) change(edit func(*AccountStatus)) AccountStatus {
	a.mu.Lock()
	defer a.mu.Unlock()
	before := a.status
	edit(&a.status)
	return before
}

// Health implements [channel.Sink]. It logs changes only, so an outage is two lines.
func (a *account) Health(err error) {
	switch before := a.change(func(status *AccountStatus) { status.Connected, status.Problem = err == nil, err }); {
	case err == nil && before.Problem != nil:
		a.service.log.Info("an account is receiving again", "account", a.info.Address())
	case err != nil && (before.Problem == nil || before.Problem.Error() != err.Error()):
		a.service.log.Warn("an account cannot receive", "account", a.info.Address(), "error", err)
	case before.Connected == (err == nil):
		return
	}
	a.service.watchers.tell(Event{Kind: AccountChanged})
}

// Recall implements [channel.Sink].
func (a *account) Recall(ctx context.Context, key string) ([]byte, error) {
	return a.service.store.Value(ctx, a.valueKey(key))
}

// Remember implements [channel.Sink].
func (a *account) Remember(ctx context.Context, key string, value []byte) error {
	return a.service.store.SetValue(ctx, a.valueKey(key), value)
}

func (a *account) valueKey(key string) string {
	return "account/" + a.info.Address().String() + "/" + key
}

// Receive implements [channel.Sink].
func (a *account) Receive(ctx context.Context, msgs ...channel.Inbound) error {
	a.change(func(status *AccountStatus) { status.Connected, status.LastInbound = status.Problem == nil, time.Now() })
	in := intake{Service: a.service}
	address := a.info.Address()
	for _, msg := range msgs {
		msg.From.Channel, msg.From.Account = address.Channel, address.Account
		if err := in.screen(ctx, a.info, msg); err != nil {
			return err
		}
	}
	return in.commit(ctx)
}

// Webhook returns the [channel.Webhook] that serves a path, or nil. A program with its own server passes requests to it.
func (s *Service) Webhook(path string) (handler http.Handler) {
	longest := 0
	for _, a := range *s.accounts.Load() {
		if hook, ok := a.channel.(channel.Webhook); ok {
			if own := strings.TrimSuffix(hook.WebhookPath(), "/"); len(own) > longest && strings.HasPrefix(path+"/", own+"/") {
				handler, longest = hook, len(own)
			}
		}
	}
	return handler
}
