package usage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

type accountKey struct {
	cap     Cap
	monthly bool
	since   string
}

// account is the running sum of one limit. It is read from the ledger before
// the first call that it counts, and then kept in memory, so a call counts
// against its caps the moment it ends.
type account struct {
	Standing
	warnedNear, warnedReached bool
}

// Standings returns how much is used of each limit that covers payer.
func (m *Meter) Standings(ctx context.Context, payer Payer) ([]Standing, error) {
	m.catchUp(ctx, payer, time.Now())
	_, standings, err := m.open(ctx, payer, time.Now())
	return standings, err
}

// catchUp counts what other meters have committed. If the ledger cannot be read, what is known stands.
func (m *Meter) catchUp(ctx context.Context, payer Payer, now time.Time) {
	if !m.Shared {
		return
	}
	accounts, standings, _ := m.open(ctx, payer, now)
	for i, a := range accounts {
		spent, _ := m.spent(ctx, standings[i])
		m.mu.Lock()
		a.Spent = max(a.Spent, spent)
		m.mu.Unlock()
	}
}

func (m *Meter) spent(ctx context.Context, limit Standing) (usd float64, err error) {
	totals, err := m.Ledger.Spending(ctx, store.Query{Since: limit.Since, Agent: limit.Cap.Agent, Sender: limit.Cap.Sender})
	for _, total := range totals {
		usd += total.Cost
	}
	return usd, err
}

func (m *Meter) open(ctx context.Context, payer Payer, now time.Time) (accounts []*account, standings []Standing, err error) {
	if len(m.Caps) == 0 {
		return nil, nil, nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	day := m.dayOf(now)
	m.turnTo(day)
	for _, c := range m.Caps {
		if !c.Covers(payer) {
			continue
		}
		if c.Sender == EachGuest {
			c.Sender = payer.Sender
		}
		for _, limit := range []Standing{{Cap: c, Since: day, Limit: c.Daily}, {Cap: c, Since: monthStart(day), Monthly: true, Limit: c.Monthly}} {
			if limit.Limit <= 0 {
				continue
			}
			a, err := m.account(ctx, limit)
			if err != nil {
				return nil, nil, fmt.Errorf("usage: read what was spent: %w", err)
			}
			accounts, standings = append(accounts, a), append(standings, a.Standing)
		}
	}
	return accounts, standings, nil
}

// turnTo forgets the periods that have ended.
func (m *Meter) turnTo(day string) {
	if m.accounts == nil {
		m.accounts = map[accountKey]*account{}
	}
	if m.day != day {
		m.day = day
		maps.DeleteFunc(m.accounts, func(key accountKey, _ *account) bool { return !key.monthly || key.since != monthStart(day) })
	}
}

func (m *Meter) account(ctx context.Context, limit Standing) (*account, error) {
	key := accountKey{limit.Cap, limit.Monthly, limit.Since}
	if m.accounts[key] == nil {
		var err error
		if limit.Spent, err = m.spent(ctx, limit); err != nil {
			return nil, err
		}
		m.accounts[key] = &account{Standing: limit}
	}
	return m.accounts[key], nil
}

func (m *Meter) charge(accounts []*account, call store.Call) {
	if call.Cost == nil || len(accounts) == 0 {
		return
	}
	var news []Standing
	m.mu.Lock()
	for _, a := range accounts {
		a.Spent += *call.Cost
		near := a.Reached() || a.Spent >= a.Limit*cmp.Or(a.Cap.WarnAt, 0.8)
		if near && !a.warnedNear || a.Reached() && !a.warnedReached {
			news = append(news, a.Standing)
		}
		a.warnedNear, a.warnedReached = near, a.Reached()
	}
	m.mu.Unlock()
	for _, standing := range news {
		if m.Warn != nil {
			m.Warn(standing)
		}
	}
}
