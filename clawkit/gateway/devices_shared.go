package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// On a [store.Shared], the devices are read again for each use, and requests to pair are stored too.

const requestsKey = "gateway.requests"

// deviceNews says that the devices have changed, or with a field set that a request has.
type deviceNews struct {
	Requested *protocol.PairRequest       `json:",omitempty"`
	Resolved  *protocol.PairResolvedEvent `json:",omitempty"`
}

func (s *Server) shareDevices() {
	d := &s.devices
	if d.shared, _ = d.values.(store.Shared); d.shared == nil {
		return
	}
	context.AfterFunc(s.life, d.shared.Subscribe(devicesKey, func(body []byte) {
		var news deviceNews
		switch _ = json.Unmarshal(body, &news); {
		case news.Requested != nil:
			Publish(s, protocol.DevicePairRequested, *news.Requested)
		case news.Resolved != nil:
			Publish(s, protocol.DevicePairResolved, *news.Resolved)
		default:
			go func() {
				if d.load(s.life) == nil {
					s.evictStale()
				}
			}()
		}
	}))
}

func (d *devices) tell(news deviceNews) {
	if d.shared != nil {
		body, _ := json.Marshal(news) // it holds nothing that cannot be written
		d.shared.Publish(devicesKey, body)
	}
}

// lockDevices loads the devices for a change, and keeps all others from making one.
func (s *Server) lockDevices(ctx context.Context) (unlock func(), err error) {
	d := &s.devices
	d.mu.Lock()
	if unlock = d.mu.Unlock; d.shared != nil {
		unlock, err = s.holdDevices(ctx)
	}
	if err == nil {
		err = d.load(ctx)
	}
	if err != nil {
		unlock()
	}
	return unlock, err
}

func (s *Server) holdDevices(ctx context.Context) (unlock func(), err error) {
	d := &s.devices
	hold, err := store.Await(ctx, d.shared, devicesKey)
	if err != nil {
		return d.mu.Unlock, fmt.Errorf("locking the paired devices: %w", err)
	}
	data, err := d.values.Value(ctx, requestsKey)
	d.pending = nil
	_ = json.Unmarshal(data, &d.pending) // a device asks again
	before := slices.Clone(d.pending)
	return func() {
		defer d.mu.Unlock()
		defer hold.Release()
		if !slices.EqualFunc(before, d.pending, func(a, b protocol.PairRequest) bool { return a.RequestID == b.RequestID }) {
			data, _ := json.Marshal(d.pending)
			if err := d.values.SetValue(context.WithoutCancel(ctx), requestsKey, data); err != nil {
				s.log.Warn("the requests to pair cannot be saved", "error", err)
			}
		}
	}, err
}

// keepTokens carries over the tokens that this process made, which cannot be read back.
func keepTokens(old, next map[string]device) {
	for id, known := range next {
		for role, g := range known.Grants {
			if token := old[id].Grants[role].token; token != "" && g.accepts(token) {
				g.token = token
				known.Grants[role] = g
			}
		}
	}
}
