package serve

import (
	"context"
	"net/http"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/display"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/manage"
	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/gateway/controlui"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

// uiRoute returns the Control UI's handler for a path, or nil.
func (d *daemon) uiRoute(path string) http.Handler {
	switch g := d.config().Gateway; {
	case !g.ControlUI:
		return nil
	case strings.HasPrefix(path, g.BasePath+"/"):
		return http.StripPrefix(g.BasePath, controlui.Handler())
	case path == g.BasePath || path == "/":
		return http.RedirectHandler(g.BasePath+"/", http.StatusFound)
	}
	return nil
}

func (d *daemon) uiAddress() string { return d.origin("") + d.config().Gateway.BasePath + "/" }

func (d *daemon) invitationURL(token string) string {
	if !d.config().Gateway.ControlUI {
		return ""
	}
	return controlui.Link(d.uiAddress(), token)
}

// showUI prints a link that signs in only for a person: at a terminal, or on a first run. Other output may be a log.
func (d *daemon) showUI(ctx context.Context) {
	switch cfg := d.config(); {
	case !cfg.Gateway.ControlUI || d.flags.quiet:
	case cfg.Missing || display.IsTerminal(d.host.Stdout):
		if invitation, err := d.server.Invite(ctx); err == nil {
			d.host.Printf("\nOpen this in your browser. It signs in once, within 15 minutes:\n\n  %s\n\n", invitation.URL)
			return
		}
		fallthrough // to a command that says what is wrong
	default:
		d.host.Printf("The Control UI is at %s; for a link that signs in, run: %s dashboard\n", d.uiAddress(), d.host.Program())
	}
}

func (d *daemon) listPages(ctx context.Context, _ *gateway.Call, p protocol.AgentRef) (result protocol.CanvasListResult, err error) {
	agent, err := manage.FindAgent(d.config(), p.AgentID)
	if err != nil {
		return result, protocol.Errorf(protocol.InvalidRequest, "%v", err)
	}
	result.Pages, err = d.canvas.Pages(ctx, agent.ID)
	return result, err
}
