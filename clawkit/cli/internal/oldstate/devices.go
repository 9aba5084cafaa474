package oldstate

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

// Device is a paired device.
type Device struct {
	protocol.DeviceInfo
	CreatedAtMs, ApprovedAtMs int64
	// Tokens holds one for each role that it was approved for.
	Tokens map[protocol.Role]Token
	// NodeSurface is what it was approved for as a node.
	NodeSurface Surface
}

// Token is a device's secret for one role.
type Token struct {
	protocol.DeviceToken
	Token string
}

// Surface is a node's name and commands.
type Surface struct {
	DisplayName string
	Commands    []string
}

// Devices returns the paired devices.
func (s *State) Devices(ctx context.Context) (all []Device) {
	for _, r := range table[struct {
		ID       string                            `json:"device_id"`
		Key      string                            `json:"public_key"`
		Name     string                            `json:"display_name"`
		Label    string                            `json:"operator_label"`
		Platform string                            `json:"platform"`
		Family   string                            `json:"device_family"`
		Client   string                            `json:"client_id"`
		Mode     string                            `json:"client_mode"`
		Created  int64                             `json:"created_at_ms"`
		Approved int64                             `json:"approved_at_ms"`
		Tokens   embedded[map[protocol.Role]Token] `json:"tokens_json"`
		Surface  embedded[Surface]                 `json:"node_surface_json"`
	}](ctx, s.shared, "device_pairing_paired") {
		info := protocol.DeviceInfo{DeviceID: r.ID, PublicKey: r.Key, DisplayName: cmp.Or(r.Label, r.Name), Platform: r.Platform, DeviceFamily: r.Family, ClientID: r.Client, ClientMode: r.Mode}
		all = append(all, Device{info, r.Created, r.Approved, r.Tokens.value, r.Surface.value})
	}
	var listed map[string]json.RawMessage
	var nodes map[string]Surface
	s.readJSON(devicesFile, &listed)
	s.readJSON("nodes/paired.json", &nodes)
	for _, id := range sortedKeys(listed) {
		d := Device{NodeSurface: nodes[id]}
		if s.check(devicesFile+", device "+id, decode(listed[id], &d)) && !slices.ContainsFunc(all, func(other Device) bool { return other.DeviceID == id }) {
			d.DeviceID = id
			all = append(all, d)
		}
	}
	return all
}
