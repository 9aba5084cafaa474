package clawkit

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/internal/backoff"
)

// standby is how often a replica tries for an account that another holds.
const standby = 500 * time.Millisecond

// receive runs the channel: on every replica if it takes webhooks, and otherwise on one at a time.
func (a *account) receive(ctx context.Context) error {
	r := a.service.replica
	if r == nil || a.takesWebhooks() {
		return a.channel.Run(ctx, a)
	}
	for pause := time.Duration(0); backoff.Sleep(ctx, pause); pause = standby {
		hold, err := r.shared.Hold(ctx, "account "+a.info.Address().String())
		if err != nil {
			continue
		}
		if lost, err := a.receiveWhile(ctx, hold); !lost {
			return err
		}
		r.log.Warn("this replica has lost an account", "account", a.info.Address())
	}
	return nil
}

func (a *account) receiveWhile(ctx context.Context, hold store.Hold) (lost bool, err error) {
	defer hold.Release()
	ctx, stop := store.While(ctx, hold)
	defer stop()
	a.service.log.Info("this replica holds an account", "account", a.info.Address())
	a.held.Store(true)
	defer a.held.Store(false)
	a.change(func(status *AccountStatus) { status.Connected, status.Problem = false, nil })
	a.service.replica.sweepNow()
	err = a.channel.Run(ctx, a)
	return hold.Context().Err() != nil, err
}

func (a *account) takesWebhooks() bool {
	hook, ok := a.channel.(channel.Webhook)
	return ok && hook.WebhookPath() != ""
}

// usable reports whether this replica should send through the account. If it has failed on all, any tries.
func (a *account) usable() bool {
	if a.held.Load() || a.info.Connectionless || a.takesWebhooks() {
		return true
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return !a.status.Running && time.Since(a.reported) > hearsayLife
}

func (s *Service) accountOf(chat channel.Address) *account {
	for _, a := range *s.accounts.Load() {
		if at := a.info.Address(); at.Channel == chat.Channel && at.Account == chat.Account {
			return a
		}
	}
	return nil
}

func (s *Service) ownAddresses() (all []channel.Address) {
	for _, a := range *s.accounts.Load() {
		all = append(all, a.info.Address())
	}
	return all
}

// addresses are those of all accounts that a letter can go through, on whichever replica.
func (s *Service) addresses() []channel.Address {
	all := s.ownAddresses()
	if s.replica != nil {
		for account := range s.replica.othersHave.Range {
			if at := account.(channel.Address); s.replica.onlyOthersHave(at) && !slices.Contains(all, at) {
				all = append(all, at)
			}
		}
	}
	return all
}

// onlyOthersHave reports whether a chat's account is set up on another replica and not here, as one with its keys on disk is.
func (r *replica) onlyOthersHave(chat channel.Address) bool {
	if r == nil || r.accountOf(chat) != nil {
		return false
	}
	told, ok := r.othersHave.Load(channel.Address{Channel: chat.Channel, Account: chat.Account})
	return ok && time.Since(told.(time.Time)) < strayAfter
}

// holdChat is the courier's way to the right to send a chat's letters.
func (r *replica) holdChat(ctx context.Context, chat channel.Address) (store.Hold, error) {
	if a := r.accountOf(chat); a != nil && !a.usable() || r.onlyOthersHave(chat) {
		return nil, store.ErrClaimed
	}
	return r.shared.HoldChat(ctx, chat)
}

// post sets committed letters on their way, here or on a replica that can send them.
func (s *Service) post(letters []store.Letter) {
	if s.courier.Wake(letters); s.replica == nil {
		return
	}
	for i, letter := range letters {
		if a := s.accountOf(letter.To); (a == nil || !a.usable()) && (i == 0 || letter.To != letters[i-1].To) {
			s.replica.publish(news{Letters: letter.To.WholeChat()})
		}
	}
}

// heldAccount is what the holder of an account tells the others of it.
type heldAccount struct {
	Address     channel.Address
	Connected   bool
	Problem     string `json:",omitempty"`
	LastInbound time.Time
}

func (r *replica) heldAccounts() (all []heldAccount) {
	for _, a := range *r.accounts.Load() {
		if status := a.change(func(*AccountStatus) {}); a.held.Load() {
			all = append(all, heldAccount{a.info.Address(), status.Connected, errorText(status.Problem), status.LastInbound})
		}
	}
	return all
}

func (r *replica) mirrorAccount(told heldAccount) {
	a := r.accountOf(told.Address)
	if a == nil || a.held.Load() {
		return
	}
	before := a.change(func(status *AccountStatus) {
		if a.reported = time.Now(); status.Running {
			if status.Connected, status.Problem, status.LastInbound = told.Connected, nil, told.LastInbound; told.Problem != "" {
				status.Problem = errors.New(told.Problem)
			}
		}
	})
	if before.Running && (before.Connected != told.Connected || errorText(before.Problem) != told.Problem) {
		r.watchers.tell(Event{Kind: AccountChanged, Remote: true})
	}
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
