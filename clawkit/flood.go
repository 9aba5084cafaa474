package clawkit

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/trace"
)

// floods limits how much each guest sends. An hour's allowance may be used at once, and comes back evenly.
type floods struct {
	mu      sync.Mutex
	whole   map[string]time.Time // when a sender's allowance is whole again
	sweepAt int
}

func (f *floods) allow(sender string, perHour int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	if f.whole == nil {
		f.whole = map[string]time.Time{}
	}
	if len(f.whole) >= f.sweepAt {
		maps.DeleteFunc(f.whole, func(_ string, at time.Time) bool { return at.Before(now) })
		f.sweepAt = 2*len(f.whole) + 64
	}
	owed := max(f.whole[sender].Sub(now), 0) + time.Hour/time.Duration(perHour)
	if owed <= time.Hour {
		f.whole[sender] = now.Add(owed)
	}
	return owed <= time.Hour
}

// slowDown refuses a message, and says so once every few minutes.
func (in *intake) slowDown(ctx context.Context, refused store.Input) error {
	msg := refused.Message
	in.tell(msg, trace.Gate, "refused: the sender is over messages.rateLimit.perHour")
	if muted, err := in.isMuted(ctx, refused); err != nil || muted {
		return err
	}
	key := fmt.Sprint("flood\n", senderID(msg), time.Now().Truncate(10*time.Minute).Unix())
	in.respond(store.Arrival{Key: key}, reply{to: store.Input{Message: msg}, text: "You are sending more than I may take from one person, so I am skipping some. Please wait a while, and send them again."})
	return nil
}
