// Package usage records what each model call costs, and holds calls to spending caps.
package usage

import (
	"cmp"
	"context"
	"iter"
	"sync"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// Meter watches the model calls of one bot. It must not be copied after first use.
type Meter struct {
	Caps []Cap
	// Ledger has what was spent before this meter began. It is needed only with Caps.
	Ledger store.Ledger
	// Shared is whether other meters write to Ledger too. It is then read again before each call.
	Shared bool
	// Location is the time zone of days and months. Nil means [time.Local].
	Location *time.Location
	// Warn, if set, hears once that a limit is near and once that it is reached.
	Warn func(Standing)

	mu       sync.Mutex
	day      string
	accounts map[accountKey]*account
}

// Payer is whom a call is made for.
type Payer struct {
	Agent, Session string
	Sender         string // "channel:id"
	Owner          bool
}

// Model returns a model that checks the caps before each call, and passes the
// record of each to record, for the caller to commit. A call that a cap stops
// fails with a [*CapError]. Past a cap with Downgrade it goes to cheap, unless that is nil.
func (m *Meter) Model(model, cheap llm.Model, payer Payer, record func(store.Call)) llm.Model {
	return &metered{meter: m, model: model, cheap: cheap, payer: payer, record: record}
}

// Today is the current [store.Call.Day].
func (m *Meter) Today() string { return m.dayOf(time.Now()) }

// MonthStart is the first [store.Call.Day] of the current month.
func (m *Meter) MonthStart() string { return monthStart(m.Today()) }

func (m *Meter) dayOf(t time.Time) string {
	return t.In(cmp.Or(m.Location, time.Local)).Format(time.DateOnly)
}

func monthStart(day string) string { return day[:len("2006-01-")] + "01" }

type metered struct {
	meter        *Meter
	model, cheap llm.Model
	payer        Payer
	record       func(store.Call)
}

// Info is the cheap model's while calls go to it, as its window may be smaller.
func (m *metered) Info() llm.Info {
	if model, _, err := m.choose(context.Background(), time.Now()); err == nil {
		return model.Info()
	}
	return m.model.Info()
}

func (m *metered) choose(ctx context.Context, now time.Time) (llm.Model, []*account, error) {
	accounts, standings, err := m.meter.open(ctx, m.payer, now)
	model := m.model
	for _, standing := range standings {
		if !standing.Reached() {
			continue
		}
		if !standing.Cap.Downgrade || m.cheap == nil {
			return nil, nil, &CapError{standing}
		}
		model = m.cheap
	}
	return model, accounts, err
}

func (m *metered) Stream(ctx context.Context, req llm.Request) iter.Seq2[llm.Event, error] {
	return func(yield func(llm.Event, error) bool) {
		began := time.Now()
		m.meter.catchUp(ctx, m.payer, began)
		model, accounts, err := m.choose(ctx, began)
		if err != nil {
			yield(llm.Event{}, err)
			return
		}
		// These are about the attempt that is under way.
		var written []byte
		var by *llm.Info
		begun, done := false, false
		bill := func(reported llm.Usage) {
			info := model.Info()
			call := m.call(began, *cmp.Or(by, &info), reported, req, string(written))
			written, by, begun = nil, nil, false
			m.meter.charge(accounts, call)
			m.record(call)
		}
		// Providers charge for an answer that was cut short too, and report nothing.
		defer func() {
			if !done && (begun || ctx.Err() != nil) {
				bill(llm.Usage{})
			}
		}()
		for event, err := range model.Stream(ctx, req) {
			written, by, begun = append(written, event.Text...), cmp.Or(event.By, by), begun || err == nil
			switch event.Kind {
			case llm.Restart:
				bill(event.Message.Usage)
			case llm.Done:
				if done = true; event.Message.Usage.Total() == 0 {
					for _, call := range event.Message.Calls {
						written = append(written, call.Args...)
					}
				}
				bill(event.Message.Usage)
			}
			if !yield(event, err) {
				return
			}
			if event.Kind == llm.Restart { // another attempt is another call to pay for
				if _, _, err := m.choose(ctx, began); err != nil {
					yield(llm.Event{}, err)
					return
				}
			}
		}
	}
}

func (m *metered) call(began time.Time, by llm.Info, reported llm.Usage, req llm.Request, written string) store.Call {
	call := store.Call{
		Time: began, Day: m.meter.dayOf(began), Model: by.Ref(), Usage: reported,
		Agent: m.payer.Agent, Session: m.payer.Session, Sender: m.payer.Sender,
	}
	if reported.Total() == 0 {
		call.Usage, call.Estimated = llm.Usage{Input: req.Tokens(), Output: llm.Tokens(written)}, true
	}
	if by.Price != nil {
		call.Cost = new(by.Price.Cost(call.Usage))
	}
	return call
}
