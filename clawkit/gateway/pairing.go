package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

const (
	requestLife = 5 * time.Minute
	maxPending  = 100
)

// pair returns, with a token, the grant that covers a device's login. If there is none, it approves
// one when silent is set, and otherwise asks the operators and refuses for now.
func (s *Server) pair(ctx context.Context, asked protocol.PairRequest, silent bool) (*grant, error) {
	d := &s.devices
	unlock, err := s.lockDevices(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	known, isKnown := d.all()[asked.DeviceID]
	granted := d.grant(asked.DeviceID, asked.Role)
	var reason, why string
	switch {
	case !isKnown:
		reason, why = "not-paired", "device is not approved yet"
	case granted == nil:
		reason, why = "role-upgrade", "device is asking for a new role"
	case !granted.Scopes.Allow(asked.Scopes...):
		reason, why = "scope-upgrade", "device is asking for more scopes"
	case !strings.EqualFold(known.Platform, asked.Platform) || !strings.EqualFold(known.DeviceFamily, asked.DeviceFamily):
		reason, why = "metadata-upgrade", "device identity changed"
	case granted.token != "":
		return granted, nil
	}
	if reason != "" && !silent {
		asked.IsRepair = isKnown
		id, err := s.requestPairing(asked)
		if err != nil {
			return nil, err
		}
		// Clients read the id from the close reason, which is this message.
		return nil, &protocol.Error{Code: protocol.NotPaired, Message: fmt.Sprintf("pairing required: %s (requestId: %s)", why, id),
			Details: protocol.Details{Code: protocol.PairingRequired, Reason: reason, RequestID: id, DeviceID: asked.DeviceID}}
	}
	if reason != "" {
		known = d.approved(asked)
	}
	g := known.Grants[asked.Role]
	if g.token == "" {
		g.issueToken()
	}
	return &g, d.save(ctx, known.with(g))
}

// approved returns the device as it is once a request is granted.
func (d *devices) approved(request protocol.PairRequest) device {
	known := d.all()[request.DeviceID]
	known.DeviceInfo, known.CreatedAtMs, known.ApprovedAtMs = request.DeviceInfo, cmp.Or(known.CreatedAtMs, now()), now()
	g := d.grant(request.DeviceID, request.Role)
	if g == nil {
		g = &grant{DeviceToken: protocol.DeviceToken{Role: request.Role, CreatedAtMs: now()}, Epoch: rand.Text()}
	}
	g.Scopes = knownScopes(slices.Concat(g.Scopes, request.Scopes))
	return known.with(*g)
}

// requestPairing needs the devices' lock. A device that tries again keeps its request's id. One that asks
// for anything else gets a new id, so that an operator approves only what was shown.
func (s *Server) requestPairing(asked protocol.PairRequest) (id string, err error) {
	d := &s.devices
	for _, earlier := range d.waiting() {
		if earlier.DeviceID == asked.DeviceID && earlier.Role == asked.Role {
			if earlier.Scopes.Allow(asked.Scopes...) && earlier.Platform == asked.Platform && earlier.DeviceFamily == asked.DeviceFamily {
				return earlier.RequestID, nil
			}
			s.resolve(earlier, "rejected")
		}
	}
	if len(d.pending) >= maxPending {
		return "", &protocol.Error{Code: protocol.Unavailable, Message: "too many devices wait for approval; approve or reject some", Retryable: true}
	}
	asked.RequestID, asked.TS = strings.ToLower(rand.Text()), now()
	d.pending = append(d.pending, asked)
	s.log.Info("a device waits for approval", "request", asked.RequestID, "from", asked.RemoteIP, "role", asked.Role, "scopes", asked.Scopes)
	Publish(s, protocol.DevicePairRequested, asked)
	d.tell(deviceNews{Requested: &asked})
	return asked.RequestID, nil
}

// waiting returns a copy of the requests that have not expired. It needs d.mu.
func (d *devices) waiting() []protocol.PairRequest {
	d.pending = slices.DeleteFunc(d.pending, func(r protocol.PairRequest) bool { return now()-r.TS > requestLife.Milliseconds() })
	return slices.Clone(d.pending)
}

// resolve needs the devices' lock.
func (s *Server) resolve(request protocol.PairRequest, decision string) {
	s.devices.pending = slices.DeleteFunc(s.devices.pending, func(r protocol.PairRequest) bool { return r.RequestID == request.RequestID })
	event := protocol.PairResolvedEvent{RequestID: request.RequestID, DeviceID: request.DeviceID, Decision: decision, TS: now()}
	Publish(s, protocol.DevicePairResolved, event)
	s.devices.tell(deviceNews{Resolved: &event})
}
