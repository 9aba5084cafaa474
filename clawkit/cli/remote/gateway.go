package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/frame"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

func (p *Program) callCommand() *cobra.Command {
	var params string
	var final bool
	cmd := p.command("call <method>", "Call a method of the protocol, and print its result", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		var fields map[string]json.RawMessage
		if json.Unmarshal([]byte(params), &fields) != nil || fields == nil {
			return frame.Usage.Errorf(`--params must be a JSON object, like '{"limit": 5}'`)
		}
		return p.connected(ctx, func(c *conn) error {
			request := c.client.Raw
			if final {
				request, c.patience = c.client.RawFinal, cmp.Or(p.target.timeout.Duration, modelTimeout)
			}
			ctx, cancel := context.WithTimeout(ctx, c.patience)
			defer cancel()
			payload, err := request(ctx, args[0], fields)
			if err != nil {
				return c.explain(err)
			}
			return p.printJSON(payload)
		})
	}, func(f *pflag.FlagSet) {
		f.StringVar(&params, "params", "{}", "a JSON object")
		f.BoolVar(&final, "expect-final", false, "wait for the second reply of a method that answers twice")
	})
	p.completeWith(func(_ context.Context, c *conn) []string { return c.client.Hello().Features.Methods }, cmd)
	return cmd
}

func (p *Program) probeCommand() *cobra.Command {
	return p.command("probe", "Log in, and show what was granted and how long it took", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		start := time.Now()
		return p.connected(ctx, func(c *conn) error {
			login, hello := time.Since(start), c.client.Hello()
			if _, err := call(ctx, c, protocol.Health, protocol.HealthParams{}); err != nil {
				return err
			}
			request := time.Since(start) - login
			if p.json {
				return p.printJSON(map[string]any{"ok": true, "url": c.at.String(), "version": hello.Server.Version, "protocol": hello.Protocol,
					"authMode": hello.Snapshot.AuthMode, "scopes": hello.Auth.Scopes, "connectMs": login.Seconds() * 1000, "requestMs": request.Seconds() * 1000})
			}
			p.table("", [][]string{
				{"Gateway", c.at.String()}, {"Version", hello.Server.Version}, {"Auth", hello.Snapshot.AuthMode}, {"Scopes", words(hello.Auth.Scopes)},
				{"Login", login.Round(10 * time.Microsecond).String()}, {"Request", request.Round(10 * time.Microsecond).String()},
			})
			return nil
		})
	})
}
