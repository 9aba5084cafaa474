package gateway_test

import (
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

func TestAnInvitationAdmitsOneOperatorsDevice(t *testing.T) {
	s := start(t, nil)
	s.join(visitor{scopes: protocol.Scopes{protocol.Pairing, protocol.Write}}).fails("device.invite", nil, "missing scope: operator.admin")
	var invitation protocol.Invitation
	s.join(visitor{}).ok("device.invite", nil, &invitation)
	link := &protocol.Credentials{BootstrapToken: invitation.Token}

	s.refused(visitor{from: remote, auth: link}, protocol.BootstrapTokenInvalid)
	s.refused(visitor{from: remote, auth: link, key: newKey(), role: protocol.Node}, protocol.BootstrapTokenInvalid)
	s.refused(visitor{from: remote, auth: link, key: newKey(), origin: "https://elsewhere.test"}, protocol.OriginNotAllowed)
	phone := visitor{from: remote, auth: link, key: newKey()}
	own := s.join(phone).hello.Auth.DeviceToken
	s.refused(phone, protocol.BootstrapTokenInvalid)
	phone.auth = &protocol.Credentials{BootstrapToken: invitation.Token, DeviceToken: own}
	s.join(phone).ok("echo", nil, nil)
}

func TestAnInvitationEndsWithTheSecretAndOpensNoOtherMode(t *testing.T) {
	s := start(t, nil)
	invited := func() visitor {
		invitation, err := s.Invite(t.Context())
		must(t, err)
		return visitor{from: remote, key: newKey(), auth: &protocol.Credentials{BootstrapToken: invitation.Token}}
	}
	early, next := invited(), settings()
	next.Auth.Token = "another-secret"
	must(t, s.Update(next))
	s.refused(early, protocol.BootstrapTokenInvalid)

	next.Auth = gateway.Auth{Mode: gateway.AuthTrustedProxy, Proxy: gateway.ProxyAuth{UserHeader: "X-User", AllowLoopback: true}}
	must(t, s.Update(next))
	s.refused(invited(), protocol.Unauthorized)
}
