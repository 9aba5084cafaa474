package remote

import (
	"context"
	"errors"
	"net/url"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

// dashboardCommand starts no browser: other users could read the link in its arguments.
func (p *Program) dashboardCommand() *cobra.Command {
	return p.online("dashboard", "Print a link that signs in to the Control UI once", cobra.NoArgs, func(ctx context.Context, c *conn, _ []string) error {
		invitation, err := call(ctx, c, protocol.DeviceInvite, protocol.Empty{})
		if err != nil {
			return err
		}
		link, err := url.Parse(invitation.URL)
		if err != nil || invitation.URL == "" {
			return errors.New("this gateway serves no Control UI; set gateway.controlUi.enabled to true")
		}
		if !c.at.Local { // the way that we came, as through a tunnel, is the one that works from here
			link.Scheme, link.Host = "http"+c.at.address.Scheme[len("ws"):], c.at.address.Host
		}
		if p.json {
			return p.printJSON(map[string]any{"ok": true, "url": link.String(), "expiresAtMs": invitation.ExpiresAtMs})
		}
		p.say("Open this in your browser. It signs in once, within 15 minutes:\n\n  %s", link)
		return nil
	}, func(f *pflag.FlagSet) { f.Bool("no-open", false, "accepted for OpenClaw's scripts") })
}
