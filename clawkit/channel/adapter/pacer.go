package adapter

import (
	"context"
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/clawkit-go/openclaw/internal/permit"
)

// Rate allows Burst requests at once, and then one Every so often. The zero value is no limit.
type Rate struct {
	Burst int
	Every time.Duration
}

func (r Rate) limiter() *rate.Limiter { return rate.NewLimiter(rate.Every(r.Every), max(r.Burst, 1)) }

// Pacer keeps sends within an app's rate limits. The zero value never waits.
type Pacer struct {
	// Overall is for all chats together, and Chat for each.
	Overall, Chat Rate

	mu      sync.Mutex
	overall *rate.Limiter
	chats   map[string]*rate.Limiter
	sweepAt int
}

// Wait takes the chat's turn first, so that a busy chat holds no turn that another could use.
func (p *Pacer) Wait(ctx context.Context, chat string) error {
	own, overall := p.limiters(chat)
	if err := own.Wait(ctx); err != nil {
		return err
	}
	if err := overall.Wait(ctx); err != nil {
		return err
	}
	return permit.Check(ctx) // another replica may have the chat by now
}

func (p *Pacer) limiters(chat string) (own, overall *rate.Limiter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.overall == nil {
		p.overall, p.chats = p.Overall.limiter(), map[string]*rate.Limiter{}
	}
	if own = p.chats[chat]; own == nil {
		p.forgetRested()
		own = p.Chat.limiter()
		p.chats[chat] = own
	}
	return own, p.overall
}

// forgetRested drops the limiters that are as good as new, each time their number has doubled.
func (p *Pacer) forgetRested() {
	if len(p.chats) >= p.sweepAt {
		maps.DeleteFunc(p.chats, func(_ string, l *rate.Limiter) bool { return l.Limit() == rate.Inf || l.Tokens() >= float64(l.Burst()) })
		p.sweepAt = 2*len(p.chats) + 64
	}
}
