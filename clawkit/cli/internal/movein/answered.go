package movein

import (
	"context"
	"encoding/json"
	"maps"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/oldstate"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

func (m *mover) answered(ctx context.Context) error {
	handled := m.old.Answered(ctx)
	if len(handled) == 0 {
		return nil
	}
	value, _ := json.Marshal(handled) // of times that are in range
	return m.commit(ctx, store.Arrival{Values: map[string][]byte{answeredKey: value}})
}

// Answered returns what recognises the messages that OpenClaw has dealt with, or nil once no app would offer one again.
// The same key is not enough: a message that was sent later is a new one, from a server whose ids have begun again.
func Answered(ctx context.Context, values store.Values) func(channel.Inbound) bool {
	var handled map[string]time.Time
	value, _ := values.Value(ctx, answeredKey)
	_ = json.Unmarshal(value, &handled) // at worst, a message is answered twice
	if maps.DeleteFunc(handled, func(_ string, at time.Time) bool { return time.Since(at) > oldstate.OfferedFor }); len(handled) == 0 {
		return nil
	}
	return func(msg channel.Inbound) bool {
		at, found := handled[msg.Key()]
		return found && !msg.Time.After(at)
	}
}
