package gateway

import (
	"context"
	"crypto/rand"

	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// AdoptDevice gives a device that was paired elsewhere a role for each of its Tokens, before a [Server] runs on
// the values. Secrets holds the tokens themselves, and commands what it may do as a node. A role that it has here stays as it is.
func AdoptDevice(ctx context.Context, values store.Values, paired protocol.PairedDevice, secrets map[protocol.Role]string, commands []string) error {
	d := &devices{values: values}
	if err := d.load(ctx); err != nil {
		return err
	}
	adopted, known := d.all()[paired.DeviceID]
	if !known {
		adopted = device{DeviceInfo: paired.DeviceInfo, CreatedAtMs: paired.CreatedAtMs, ApprovedAtMs: paired.ApprovedAtMs}
	}
	for _, token := range paired.Tokens {
		g := grant{DeviceToken: token, Epoch: rand.Text()}
		if sum := digest(secrets[g.Role]); sum != nil {
			g.Digests = [][]byte{sum}
		}
		if g.Scopes = knownScopes(g.Scopes); g.Role == protocol.Node {
			g.Commands = commandNames(commands)
		}
		if _, has := adopted.Grants[g.Role]; !has {
			adopted = adopted.with(g)
		}
	}
	return d.save(ctx, adopted)
}
