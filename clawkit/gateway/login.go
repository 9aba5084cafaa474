package gateway

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"slices"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

// login is who a connection is, and what that rests on. It never changes.
type login struct {
	from        peer
	client      protocol.ClientInfo
	caps        []string
	commands    []string // those that a node offers, sorted
	permissions map[string]bool
	role        protocol.Role
	scopes      protocol.Scopes
	by          credential
	generation  [sha256.Size]byte // of the policy that admitted it
	deviceID    string            // proven; empty without a proof
	epoch       string            // of the device's grant; empty if it needed none
	at          int64
}

// logIn decides on a connect request. The client asks for scopes; it gets them only as a program on
// this machine that knows the secret, or as a device that was approved for them.
func (s *Server) logIn(ctx context.Context, from peer, header http.Header, nonce string, params protocol.ConnectParams) (login, protocol.Grant, error) {
	p, client := s.policy.Load(), params.Client
	l := login{from: from, client: client, caps: params.Caps, role: cmp.Or(params.Role, protocol.Operator), generation: p.generation, at: now()}
	refuse := func(err error) (login, protocol.Grant, error) { return login{}, protocol.Grant{}, err }
	oldest := protocol.Version
	if l.role == protocol.Node {
		oldest, l.commands, l.permissions = protocol.Version-1, commandNames(params.Commands), params.Permissions
	}
	if params.MinProtocol > protocol.Version || params.MaxProtocol < oldest {
		refusal := protocol.Refusal(protocol.ProtocolMismatch, "protocol mismatch")
		refusal.Details.ExpectedProtocol = protocol.Version
		return refuse(refusal)
	}
	if !p.allowsOrigin(from) || isWebUI(client) && from.origin == "" {
		return refuse(originRefusal())
	}
	if l.role == protocol.Operator {
		l.scopes = knownScopes(params.Scopes)
	}

	var info protocol.DeviceInfo
	if params.Device != nil {
		key, err := params.Verify(nonce, time.Now())
		if err != nil {
			return refuse(err)
		}
		if err := s.devices.load(ctx); err != nil {
			s.log.Error("cannot read the paired devices", "error", err)
			return refuse(protocol.Errorf(protocol.Unavailable, "the gateway cannot read its paired devices; see its log"))
		}
		l.deviceID = params.Device.ID
		info = protocol.DeviceInfo{DeviceID: l.deviceID, PublicKey: base64.RawURLEncoding.EncodeToString(key), DisplayName: client.DisplayName,
			Platform: client.Platform, DeviceFamily: client.DeviceFamily, ClientID: client.ID, ClientMode: client.Mode, RemoteIP: from.address()}
	}
	granted := s.devices.grant(l.deviceID, l.role)
	var refusal *protocol.Error
	var invited bool
	if l.deviceID != "" && l.role == protocol.Operator {
		var err error
		if invited, err = s.redeem(ctx, params.Auth.BootstrapToken, p); err != nil {
			s.log.Error("cannot redeem an invitation", "error", err)
			return refuse(protocol.Errorf(protocol.Unavailable, "the gateway cannot check its invitations; see its log"))
		}
	}
	if invited && (p.mode == AuthToken || p.mode == AuthPassword) { // the other modes admit by where a client is, and no link changes that
		l.by = byInvitation
	} else if l.by, refusal = s.authenticate(p, from, header, params.Auth, granted); refusal != nil {
		return refuse(refusal)
	}

	owner := l.by == bySecret && from.localProgram() && l.role == protocol.Operator
	switch {
	case owner && client.ID == "gateway-client" && client.Mode == "backend":
	case l.by == byDeviceToken && !granted.Scopes.Allow(l.scopes...):
		return refuse(unauthorized(protocol.ScopeMismatch, "device token scope mismatch (log in with the gateway's secret to ask for more)", "review_auth_configuration"))
	case l.by == byDeviceToken:
		l.epoch = granted.Epoch
		token := params.Auth.Token
		if !granted.accepts(token) {
			token = params.Auth.DeviceToken
		}
		return l, protocol.Grant{Role: l.role, Scopes: l.scopes, DeviceToken: token, IssuedAtMs: granted.issuedAt()}, nil
	case l.deviceID != "":
		silent := invited || p.autoApproveLocal && l.by == bySecret && from.local() && (from.origin == "" || isWebUI(client))
		granted, err := s.pair(ctx, protocol.PairRequest{DeviceInfo: info, Role: l.role, Scopes: l.scopes}, silent)
		if err != nil {
			return refuse(err)
		}
		l.epoch = granted.Epoch
		return l, protocol.Grant{Role: l.role, Scopes: l.scopes, DeviceToken: granted.token, IssuedAtMs: granted.issuedAt()}, nil
	case owner && client.ID == "cli" && client.Mode == "cli":
	case l.role == protocol.Node:
		return refuse(&protocol.Error{Code: protocol.NotPaired, Message: "device identity required", Details: protocol.Details{Code: protocol.DeviceRequired}})
	case (client.ID == "openclaw-control-ui" || client.ID == "openclaw-tui") && l.by != byProxy:
		return refuse(protocol.Refusal(protocol.UIDeviceRequired, "control ui requires device identity (use HTTPS or localhost)"))
	default:
		l.scopes = nil
	}
	return l, protocol.Grant{Role: l.role, Scopes: l.scopes}, nil
}

func isWebUI(client protocol.ClientInfo) bool {
	return client.ID == "openclaw-control-ui" || client.ID == "webchat-ui" || client.ID == "webchat" || client.Mode == "webchat"
}

// knownScopes drops repeats and unknown names.
func knownScopes(asked protocol.Scopes) (known protocol.Scopes) {
	for _, scope := range asked {
		if scope.Known() && !slices.Contains(known, scope) {
			known = append(known, scope)
		}
	}
	return known
}

// holds reports whether what a login rested on is still true.
func (s *Server) holds(l *login) bool {
	p := s.policy.Load()
	if l.epoch != "" {
		if granted := s.devices.grant(l.deviceID, l.role); granted == nil || granted.Epoch != l.epoch {
			return false
		}
	}
	return p.allowsOrigin(l.from) && (l.generation == p.generation || l.by == byDeviceToken && p.mode != AuthTrustedProxy)
}

func (s *Server) evictStale() {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for c := range s.eachMember {
		if !s.holds(&c.login) {
			c.end(protocol.CloseCredentialsChanged, "gateway auth changed")
		}
	}
}
