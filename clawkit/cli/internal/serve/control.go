package serve

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/hostapi"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/gateway/botapi"
	"github.com/clawkit-go/openclaw/clawkit/gateway/httpapi"
	"github.com/clawkit-go/openclaw/clawkit/gateway/nodeapi"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

// listen makes the control plane and binds its address.
func (d *daemon) listen(ctx context.Context) (listener net.Listener, err error) {
	cfg := d.config()
	snapshot := func(context.Context) protocol.Snapshot {
		return protocol.Snapshot{ConfigPath: cfg.File, StateDir: cfg.StateDir}
	}
	d.server, err = botapi.New(d.bot,
		gateway.Options{Settings: d.current.Load().settings, Values: d.store, Logger: d.log, Version: d.version, Snapshot: snapshot, InvitationURL: d.invitationURL},
		botapi.Options{Version: d.version, Describe: d.describe, Heartbeat: d.heartbeat.Describe, Unstarted: func() []botapi.Unstarted { return d.current.Load().unstarted }})
	if err != nil {
		return nil, badSetting(cfg, "gateway", err.Error(), "correct it")
	}
	nodeapi.Serve(d.server, d.bot)
	d.canvas.Bot = d.bot
	d.startAutomation(ctx)
	gateway.Handle(d.server, protocol.LogsTail, d.logFile.tail)
	hostapi.Mount(d.server, d.host, d.store, d.config, d.reload)
	d.mountHTTP()
	gateway.Handle(d.server, protocol.PluginsList, d.listPlugins)
	gateway.Handle(d.server, protocol.CanvasList, d.listPages)
	d.mountPlugins(cfg)

	address, err := cfg.Gateway.Host()
	if err != nil {
		return nil, err
	}
	address = net.JoinHostPort(address, strconv.Itoa(cfg.Gateway.Port))
	listener, err = d.server.Listen(ctx, gateway.Endpoint{Address: address, CertFile: cfg.Gateway.CertFile, KeyFile: cfg.Gateway.KeyFile})
	switch {
	case errors.Is(err, gateway.ErrNeedsAuth):
		err = badSetting(cfg, "gateway.auth.mode", err.Error(), `set it to "token", or gateway.bind to "loopback"`)
	case errors.Is(err, syscall.EADDRINUSE):
		err = fmt.Errorf("another program is listening on %s; stop it (OpenClaw's own gateway uses this port too), or set gateway.port", address)
	}
	return listener, err
}

// mountHTTP asks the config at each request, so that a reload turns an endpoint on or off.
func (d *daemon) mountHTTP() {
	route := func(pattern, key string, on func(config.Gateway) bool, handler http.Handler) {
		d.server.HandleHTTP(pattern, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if on(d.config().Gateway) {
				handler.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprintf(w, `{"error":{"type":"not_found","message":"this endpoint is off; set gateway.http.endpoints.%s.enabled to true"}}`, key)
		}))
	}
	route("POST /v1/chat/completions", "chatCompletions", func(g config.Gateway) bool { return g.ChatCompletions }, httpapi.ChatCompletions(d.bot))
	route("POST /v1/responses", "responses", func(g config.Gateway) bool { return g.Responses }, httpapi.Responses(d.bot))
	for _, pattern := range []string{"GET /v1/models", "GET /v1/models/{id...}"} {
		route(pattern, "chatCompletions", func(g config.Gateway) bool { return g.ChatCompletions || g.Responses }, httpapi.Models(d.bot))
	}
	d.server.HandleHTTP("POST /tools/invoke", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g := d.config().Gateway
		httpapi.InvokeTool(d.bot, httpapi.ToolRules{Allow: g.AllowTools, Deny: g.DenyTools}).ServeHTTP(w, r)
	}))
}

func (d *daemon) describe(summary *protocol.AgentSummary) {
	for _, agent := range d.config().Agents {
		if agent.ID == summary.ID {
			summary.Workspace, summary.Identity.Emoji, summary.Identity.Avatar = agent.Workspace, agent.Emoji, agent.Avatar
		}
	}
}

func settings(cfg *config.Config) (s gateway.Settings, err error) {
	g, auth := cfg.Gateway, cfg.Gateway.Auth
	s = gateway.Settings{AllowedOrigins: g.AllowedOrigins, AutoApproveLocal: g.AutoApproveLocal, AllowCommands: g.AllowCommands, DenyCommands: g.DenyCommands, Auth: gateway.Auth{
		Mode: gateway.AuthMode(auth.Mode), Token: auth.Token, Password: auth.Password,
		Proxy:     gateway.ProxyAuth{UserHeader: auth.UserHeader, RequiredHeaders: auth.RequiredHeaders, AllowUsers: auth.AllowUsers, AllowLoopback: auth.AllowLoopbackProxy},
		RateLimit: gateway.RateLimit{MaxAttempts: auth.MaxAttempts, Window: auth.Window, Lockout: auth.Lockout, CountLoopback: !auth.ExemptLoopback},
	}}
	for _, proxy := range g.TrustedProxies {
		s.TrustedProxies = append(s.TrustedProxies, proxy.String())
	}
	if s.Auth.Mode == gateway.AuthToken && s.Auth.Token == "" {
		s.Auth.Token, err = generatedToken(filepath.Join(host.OwnDir(cfg), "gateway.token"))
	}
	return s, err
}

// generatedToken serves where none is configured. It is kept, so that clients outlast a restart.
func generatedToken(path string) (string, error) {
	token := rand.Text()
	if saved, _ := os.ReadFile(path); len(strings.TrimSpace(string(saved))) >= len(token) {
		return strings.TrimSpace(string(saved)), nil
	}
	return token, os.WriteFile(path, []byte(token+"\n"), 0o600)
}
