package hostapi

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/manage"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/movein"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/plugincmd"
	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

func (a api) serveSetup(server *gateway.Server) {
	server.Announce(protocol.ChannelLogin.Name)
	gateway.Handle(server, protocol.SetupStatus, func(ctx context.Context, _ *gateway.Call, _ protocol.Empty) (status protocol.SetupStatusResult, err error) {
		cfg := a.current()
		status = manage.NewSetup(a.host).Choices(ctx, cfg)
		if movein.Waiting(ctx, cfg.StateDir, a.db) {
			status.Import = a.host.Program() + " import"
		}
		status.HasOwner, err = host.HasOwner(ctx, cfg, a.db)
		return status, err
	})
	serveStep(a, server, protocol.SetupModel, func(ctx context.Context, h *host.Host, _ *gateway.Call, p protocol.SetupModelParams) error {
		return manage.NewSetup(h).Model(ctx, p)
	})
	serveStep(a, server, protocol.SetupOwner, func(ctx context.Context, h *host.Host, _ *gateway.Call, p protocol.SenderRef) error {
		return manage.NewSetup(h).Owner(ctx, p)
	})
	serveStep(a, server, protocol.ChannelsAdd, func(_ context.Context, h *host.Host, call *gateway.Call, p protocol.ChannelsAddParams) error {
		person, err := newLoginPage(server, call, p.Agreed)
		if err != nil {
			return err
		}
		defer call.Unsubscribe(person.topic)
		return manage.NewSetup(h).AddChannel(call.Context(), p, person) // a login ends when its person goes
	})
	serveStep(a, server, protocol.ChannelsRemove, func(ctx context.Context, h *host.Host, _ *gateway.Call, p protocol.AccountRef) error {
		return manage.NewSetup(h).RemoveChannel(ctx, p)
	})
	serveStep(a, server, protocol.PluginsSwitch, func(ctx context.Context, h *host.Host, _ *gateway.Call, p protocol.PluginsSwitchParams) error {
		return plugincmd.Switch(ctx, h, p.PluginID, p.Enabled)
	})
}

// serveStep serves the work of a command. What that prints is the report, and it has no input to read.
func serveStep[P any](a api, server *gateway.Server, method protocol.Method[P, protocol.SetupResult], step func(context.Context, *host.Host, *gateway.Call, P) error) {
	gateway.Handle(server, method, func(ctx context.Context, call *gateway.Call, params P) (result protocol.SetupResult, err error) {
		var printed bytes.Buffer
		h := &host.Host{Process: a.host.Process, Plugins: a.host.Plugins, Profile: a.host.Profile, Dev: a.host.Dev}
		h.Stdin, h.Stdout, h.Stderr = strings.NewReader(""), &printed, &printed
		err = step(ctx, h, call, params)
		h.Close()
		if refusal, ok := errors.AsType[*protocol.Error](err); ok {
			return result, refusal
		} else if err != nil {
			return result, invalid(err)
		}
		return protocol.SetupResult{Report: strings.TrimSpace(printed.String())}, a.apply(ctx)
	})
}

// loginPage is a [plugin.Terminal] in the caller's browser.
type loginPage struct {
	server *gateway.Server
	topic  string
	agreed []string
}

func newLoginPage(server *gateway.Server, call *gateway.Call, agreed []string) (loginPage, error) {
	page := loginPage{server, "login " + rand.Text(), agreed}
	return page, call.Subscribe(page.topic)
}

func (p loginPage) Say(text string) { p.show(protocol.ChannelLoginEvent{Text: text}) }

func (p loginPage) ShowQR(text string) { p.show(protocol.ChannelLoginEvent{QR: text}) }

func (p loginPage) show(step protocol.ChannelLoginEvent) {
	gateway.Publish(p.server, protocol.ChannelLogin, step, gateway.Topic(p.topic))
}

// Confirm fails the call with the question, and the client calls again with the answer.
func (p loginPage) Confirm(_ context.Context, question string) error {
	if slices.Contains(p.agreed, question) {
		return nil
	}
	refusal := protocol.Refusal(protocol.ConfirmationRequired, question)
	refusal.Details.Reason = question
	return refusal
}
