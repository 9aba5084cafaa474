//go:build unix

package gateway_test

import (
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/store/postgres"
	"github.com/clawkit-go/openclaw/clawkit/store/postgres/postgrestest"
)

func replicaOf(t *testing.T, url string) *postgres.Store {
	db, err := postgres.Open(t.Context(), url, postgres.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	_, err = db.Join(t.Context(), nil)
	must(t, err)
	return db
}

func TestADeviceIsApprovedRevokedAndInvitedOnAnotherReplica(t *testing.T) {
	url := postgrestest.Start(t).Database(t)
	replica := func(o *gateway.Options) { o.Values = replicaOf(t, url) }
	a, b := start(t, replica), start(t, replica)
	owner, phone := b.join(visitor{}), visitor{from: remote, key: newKey(), scopes: protocol.Scopes{protocol.Read}}
	details := a.refused(phone, protocol.PairingRequired).Details
	owner.event("device.pair.requested")
	owner.ok("device.pair.approve", protocol.PairRequestParams{RequestID: details.RequestID}, nil)
	phone.auth = &protocol.Credentials{DeviceToken: b.join(phone).hello.Auth.DeviceToken}
	connected := a.join(phone)

	owner.ok("device.token.revoke", protocol.DeviceTokenRevokeParams{DeviceID: details.DeviceID, Role: protocol.Operator}, nil)
	connected.closedWith(protocol.CloseCredentialsChanged)
	a.enrol(protocol.Read) // which must not bring the other back
	b.refused(phone, protocol.DeviceTokenMismatch)

	invitation, err := a.Invite(t.Context())
	must(t, err)
	link := &protocol.Credentials{BootstrapToken: invitation.Token}
	b.join(visitor{from: remote, key: newKey(), auth: link})
	a.refused(visitor{from: remote, key: newKey(), auth: link}, protocol.BootstrapTokenInvalid)
}
