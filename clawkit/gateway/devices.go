package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

const (
	devicesKey = "gateway.devices"
	maxDigests = 8
)

// devices keeps the paired devices. Readers take no lock: a change saves a new map, then swaps it in.
type devices struct {
	values   store.Values
	paired   atomic.Pointer[map[string]device] // by id; nil until loaded
	shared   store.Shared                      // values, if other gateways have them too
	swapping sync.Mutex                        // keeps an older reading from replacing a newer

	mu      sync.Mutex // held across a change
	pending []protocol.PairRequest
	offers  []protocol.NodePairRequest // at most one for each node
}

// device is stored as JSON.
type device struct {
	protocol.DeviceInfo
	CreatedAtMs  int64                   `json:"createdAtMs"`
	ApprovedAtMs int64                   `json:"approvedAtMs"`
	Grants       map[protocol.Role]grant `json:"grants"`
}

// grant is a role that a device was approved for.
type grant struct {
	protocol.DeviceToken
	// Epoch changes when the connections made under this grant must end.
	Epoch string `json:"epoch"`
	// Digests are those of the valid tokens. A token cannot be read back from storage, so after a restart a
	// device that logs in with the shared secret gets another, while its other processes keep theirs.
	Digests [][]byte `json:"digests"`
	token   string   // the latest, if this process made it
	// Commands are those that a node was approved for, and Name is what an operator calls it.
	Commands []string `json:"commands,omitempty"`
	Name     string   `json:"name,omitempty"`
}

func (g *grant) accepts(token string) bool {
	return g != nil && slices.ContainsFunc(g.Digests, func(want []byte) bool { return matches(want, token) })
}

func (g *grant) issuedAt() int64 { return cmp.Or(g.RotatedAtMs, g.CreatedAtMs) }

func (g *grant) issueToken() {
	g.token = rand.Text() + rand.Text()
	g.Digests = slices.Concat([][]byte{digest(g.token)}, g.Digests[:min(len(g.Digests), maxDigests-1)])
}

// void ends the grant's tokens and connections.
func (g *grant) void() { g.Epoch, g.Digests, g.token = rand.Text(), nil, "" }

// with returns a copy that has the grant.
func (d device) with(g grant) device {
	grants := map[protocol.Role]grant{}
	maps.Copy(grants, d.Grants)
	grants[g.Role] = g
	d.Grants = grants
	return d
}

func (d device) public() protocol.PairedDevice {
	shown := protocol.PairedDevice{DeviceInfo: d.DeviceInfo, CreatedAtMs: d.CreatedAtMs, ApprovedAtMs: d.ApprovedAtMs}
	for _, role := range slices.Sorted(maps.Keys(d.Grants)) {
		g := d.Grants[role]
		shown.Tokens = append(shown.Tokens, g.DeviceToken)
		if g.RevokedAtMs == 0 {
			shown.Roles, shown.Scopes = append(shown.Roles, role), append(shown.Scopes, g.Scopes...)
		}
	}
	return shown
}

func (d *devices) load(ctx context.Context) error {
	if d.shared == nil && d.paired.Load() != nil {
		return nil
	}
	d.swapping.Lock()
	defer d.swapping.Unlock()
	if d.values == nil && d.paired.Load() != nil {
		return nil
	}
	var paired map[string]device
	if d.values != nil {
		data, err := d.values.Value(ctx, devicesKey)
		if err == nil && len(data) > 0 {
			err = json.Unmarshal(data, &paired)
		}
		if err != nil {
			return fmt.Errorf("reading the paired devices: %w", err)
		}
	}
	keepTokens(d.all(), paired)
	d.paired.Store(&paired)
	return nil
}

func (d *devices) all() map[string]device {
	if paired := d.paired.Load(); paired != nil {
		return *paired
	}
	return nil
}

// grant returns a copy of a device's grant, or nil if it has none or it was revoked.
func (d *devices) grant(id string, role protocol.Role) *grant {
	if g, ok := d.all()[id].Grants[role]; ok && g.RevokedAtMs == 0 {
		return &g
	}
	return nil
}

// save stores a device, or removes one that has no grants. It needs d.mu.
func (d *devices) save(ctx context.Context, changed device) error {
	d.swapping.Lock()
	defer d.swapping.Unlock()
	defer d.tell(deviceNews{})
	next := map[string]device{}
	maps.Copy(next, d.all())
	if next[changed.DeviceID] = changed; len(changed.Grants) == 0 {
		delete(next, changed.DeviceID)
	}
	if d.values != nil {
		data, err := json.Marshal(next)
		if err == nil {
			err = d.values.SetValue(ctx, devicesKey, data)
		}
		if err != nil {
			return fmt.Errorf("saving the paired devices: %w", err)
		}
	}
	d.paired.Store(&next)
	return nil
}
