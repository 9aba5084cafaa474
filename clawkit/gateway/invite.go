package gateway

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

const (
	invitationsKey = "gateway.invitations"
	invitationLife = 15 * time.Minute
	maxInvitations = 100
)

// invitation is stored as JSON beside the paired devices, so any replica can redeem it.
type invitation struct {
	Digest      []byte `json:"digest"`
	ExpiresAtMs int64  `json:"expiresAtMs"`
}

// seal ties a token to the gateway's secret, so that a change of that ends the invitation.
func (p *policy) seal(token string) string { return string(p.generation[:]) + token }

// Invite makes a token that admits one operator's device, from anywhere and with any scopes,
// within fifteen minutes. The device gives it as its bootstrap token, and gets a token of its own.
func (s *Server) Invite(ctx context.Context) (protocol.Invitation, error) {
	made := protocol.Invitation{Token: rand.Text(), ExpiresAtMs: time.Now().Add(invitationLife).UnixMilli()}
	if s.options.InvitationURL != nil {
		made.URL = s.options.InvitationURL(made.Token)
	}
	return made, s.editInvitations(ctx, func(open []invitation) []invitation {
		return append(open[max(len(open)+1-maxInvitations, 0):], invitation{digest(s.policy.Load().seal(made.Token)), made.ExpiresAtMs})
	})
}

func (s *Server) serveInvitations() {
	Handle(s, protocol.DeviceInvite, func(ctx context.Context, _ *Call, _ protocol.Empty) (protocol.Invitation, error) {
		return s.Invite(ctx)
	})
}

// redeem reports whether a token is that of an open invitation, which it then no longer is.
func (s *Server) redeem(ctx context.Context, token string, p *policy) (redeemed bool, err error) {
	if token == "" {
		return false, nil
	}
	isIt := func(open invitation) bool { return matches(open.Digest, p.seal(token)) }
	if open, err := s.openInvitations(ctx); !slices.ContainsFunc(open, isIt) {
		return false, err // so a guess takes no lock
	}
	err = s.editInvitations(ctx, func(open []invitation) []invitation {
		redeemed = slices.ContainsFunc(open, isIt)
		return slices.DeleteFunc(open, isIt)
	})
	return redeemed && err == nil, err
}

// openInvitations returns them oldest first.
func (s *Server) openInvitations(ctx context.Context) (open []invitation, err error) {
	data, err := s.invitations.Value(ctx, invitationsKey)
	if err != nil {
		return nil, fmt.Errorf("reading the invitations: %w", err)
	}
	_ = json.Unmarshal(data, &open) // there may be none
	return slices.DeleteFunc(open, func(each invitation) bool { return each.ExpiresAtMs <= now() }), nil
}

func (s *Server) editInvitations(ctx context.Context, change func([]invitation) []invitation) error {
	unlock, err := s.lockDevices(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	open, err := s.openInvitations(ctx)
	if err != nil {
		return err
	}
	data, _ := json.Marshal(change(open)) // it holds nothing that cannot be written
	if err := s.invitations.SetValue(ctx, invitationsKey, data); err != nil {
		return fmt.Errorf("saving the invitations: %w", err)
	}
	return nil
}
