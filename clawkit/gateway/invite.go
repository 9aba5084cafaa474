package gateway

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"sync"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

const (
	invitationLife = 15 * time.Minute
	maxInvitations = 100
)

// invitations are kept in memory, so a restart ends them.
type invitations struct {
	mu   sync.Mutex
	open []invitation // oldest first
}

type invitation struct {
	digest     []byte
	expires    time.Time
	generation [sha256.Size]byte // a change of the gateway's secret ends it
}

// Invite makes a token that admits one operator's device, from anywhere and with any scopes,
// within fifteen minutes. The device gives it as its bootstrap token, and gets a token of its own.
func (s *Server) Invite() protocol.Invitation {
	token, expires := rand.Text(), time.Now().Add(invitationLife)
	in := &s.invitations
	in.mu.Lock()
	defer in.mu.Unlock()
	in.open = append(in.open[max(len(in.open)+1-maxInvitations, 0):], invitation{digest(token), expires, s.policy.Load().generation})
	made := protocol.Invitation{Token: token, ExpiresAtMs: expires.UnixMilli()}
	if s.options.InvitationURL != nil {
		made.URL = s.options.InvitationURL(token)
	}
	return made
}

func (s *Server) serveInvitations() {
	Handle(s, protocol.DeviceInvite, func(context.Context, *Call, protocol.Empty) (protocol.Invitation, error) { return s.Invite(), nil })
}

// redeem reports whether a token is that of an open invitation, which it then no longer is.
func (in *invitations) redeem(token string, p *policy) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	i := slices.IndexFunc(in.open, func(open invitation) bool {
		return matches(open.digest, token) && open.generation == p.generation && time.Now().Before(open.expires)
	})
	if i >= 0 {
		in.open = slices.Delete(in.open, i, i+1)
	}
	return i >= 0
}
