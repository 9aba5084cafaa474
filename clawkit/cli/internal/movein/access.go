package movein

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/pairing"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/route"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/internal/atomicfile"
)

// channels lists the chat apps of the config.
func (m *mover) channels() (names []string) {
	for account := range m.cfg.Gate.Accounts {
		names = append(names, account.Channel)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// senderID spells an id as its app's adapter does.
func (m *mover) senderID(app, written string) (id string, err error) {
	id = written
	if adapter, ok := plugin.Channels.Get(&m.Plugins, app); ok && adapter.SenderID != nil {
		id, err = adapter.SenderID(written)
	}
	if err == nil && (id == "" || id == route.Any) {
		err = errors.New("it names no one person")
	}
	return id, err
}

func (m *mover) pairings(ctx context.Context) error {
	approved, err := (&pairing.Desk{Store: m.db}).Approved(ctx)
	if err != nil {
		return err
	}
	var found []store.Pairing
	for _, p := range m.old.Pairings(ctx, m.channels()) {
		written := p.ID
		if p.ID, err = m.senderID(p.Channel, written); err != nil {
			m.report.leave("the paired sender "+p.Channel+":"+written, "%v", err)
		} else if (p.Approved || time.Since(p.Requested) < route.PairingTTL) && !slices.ContainsFunc(found, func(other store.Pairing) bool { return other.Sender == p.Sender }) {
			found = append(found, p)
		}
	}
	m.people = m.everyone(slices.Concat(approved, found))
	for _, p := range approved {
		if p.Owner {
			m.owners = append(m.owners, p.Channel+":"+p.ID)
		}
	}
	if len(m.owners) == 0 || len(m.cfg.Gate.Owners) > 0 {
		m.owners = append(m.owners, m.cfg.Gate.OwnerIDs()...)
	}
	// As here, the one person who was ever let in is the owner.
	alone := len(m.owners) == 0 && len(m.cfg.Gate.Owners) == 0 && len(m.people) == 1
	for _, p := range found {
		kind := requestKind
		if p.Owner = alone && p.Approved; p.Approved {
			kind = senderKind
		}
		err := m.once(ctx, kind, strings.Join([]string{p.Channel, p.Account, p.ID}, "/"), func() error {
			if own, err := m.db.Pairing(ctx, p.Sender); err != nil || own.Approved || own.Code != "" && !p.Approved {
				return err
			}
			p.Requested = cmp.Or(p.Requested, time.Now())
			return m.db.SavePairing(ctx, p)
		})
		if err != nil {
			return err
		}
		if own, _ := m.db.Pairing(ctx, p.Sender); p.Owner && (m.dry || own.Owner) {
			m.owners = m.people
			m.report.note("%s is the owner, as the only sender who was let in.", m.people[0])
		}
	}
	m.guests = slices.ContainsFunc(m.people, func(who string) bool { return !slices.Contains(m.owners, who) })
	return nil
}

// everyone lists who may write directly, or by name in groups.
func (m *mover) everyone(pairings []store.Pairing) []string {
	people := map[string]bool{}
	for account, access := range m.cfg.Gate.Accounts {
		for _, list := range []route.Allowlist{access.AllowFrom, access.GroupAllowFrom} {
			for id := range list {
				people[account.Channel+":"+id] = true
			}
		}
	}
	for _, p := range pairings {
		if p.Approved {
			people[p.Channel+":"+p.ID] = true
		}
	}
	return slices.Sorted(maps.Keys(people))
}

func (m *mover) devices(ctx context.Context) error {
	for _, d := range m.old.Devices(ctx) {
		paired, secrets := protocol.PairedDevice{DeviceInfo: d.DeviceInfo, CreatedAtMs: d.CreatedAtMs, ApprovedAtMs: d.ApprovedAtMs}, map[protocol.Role]string{}
		for _, role := range []protocol.Role{protocol.Operator, protocol.Node} {
			if token, ok := d.Tokens[role]; ok && token.RevokedAtMs == 0 {
				token.Role = role
				paired.Tokens, secrets[role] = append(paired.Tokens, token.DeviceToken), token.Token
			}
		}
		if len(secrets) == 0 || d.PublicKey == "" {
			m.report.leave("the device "+d.DeviceID, "it has no key, or no token that is still valid; pair it again")
			continue
		}
		if err := m.once(ctx, deviceKind, d.DeviceID, func() error { return gateway.AdoptDevice(ctx, m.db, paired, secrets, d.NodeSurface.Commands) }); err != nil {
			return err
		}
	}
	return nil
}

// auth writes files, as keys are part of the config and are needed before a store is open.
func (m *mover) auth(ctx context.Context) error {
	signedIn := false
	for agent, auth := range m.old.Auth(ctx) {
		for _, text := range auth.Profiles {
			var profile struct{ Type string }
			signedIn = signedIn || json.Unmarshal(text, &profile) == nil && profile.Type == "oauth"
		}
		text, err := json.MarshalIndent(auth, "", "  ")
		name, counts := m.cfg.ImportedAuth(agent), m.report.Taken
		before, _ := os.ReadFile(name)
		if string(before) == string(text) {
			counts = m.report.Before
		} else if err == nil && !m.dry {
			err = errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), atomicfile.Write(name, text))
		}
		if counts[authKind] += len(auth.Profiles); err != nil {
			return err
		}
	}
	inFiles, older := m.old.AuthFiles()
	if inFiles > 0 {
		m.report.note("auth-profiles.json, with %s, needs no import: it is read where it is.", count(inFiles, authKind))
	}
	for _, name := range older {
		m.report.leave(name, "this form of credentials is not read; run: %s models auth add", m.Program())
	}
	if signedIn {
		m.report.note("An OAuth sign-in works in one program at a time: once it is refreshed here, OpenClaw may need a new one.")
	}
	return nil
}
