package serve

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit"
	"github.com/clawkit-go/openclaw/clawkit/canvas"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/hook"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

// stopHooksTimeout is how long the handlers of gateway_stop have, all together.
const stopHooksTimeout = 5 * time.Second

// mountPlugins serves the plugins' methods and routes, and the channels' webhooks, in place of those of the last config.
func (d *daemon) mountPlugins(cfg *config.Config) {
	methods, owners := map[string]gateway.OtherMethod{}, map[string]string{}
	for _, m := range plugin.Methods.All(cfg.Plugins.Registry) {
		owners[m.Name], methods[m.Name] = m.Plugin, gateway.OtherMethod{Scope: m.Value.Scope, Call: func(ctx context.Context, params json.RawMessage) (any, error) {
			return m.Value.Call(plugin.WithInbox(ctx, d.enqueue), params)
		}}
	}
	for _, name := range d.server.SetOtherMethods(methods) {
		host.Conflict(d.log, plugin.Methods.Need(name), host.Itself, owners[name])
	}

	routes := slices.DeleteFunc(plugin.Routes.All(cfg.Plugins.Registry), func(route plugin.Entry[plugin.Route]) bool {
		taken := strings.Trim(route.Name, "/") == "" || d.server.HasRoute(route.Name)
		if taken {
			host.Conflict(d.log, plugin.Routes.Need(route.Name), host.Itself, route.Plugin)
		}
		return taken
	})
	slices.SortStableFunc(routes, func(a, b plugin.Entry[plugin.Route]) int { return len(b.Name) - len(a.Name) })
	d.server.SetOtherRoutes(func(path string) (http.Handler, bool) {
		if strings.HasPrefix(path, canvas.Path) {
			return &d.canvas, true
		}
		if webhook := d.bot.Webhook(path); webhook != nil {
			return webhook, true
		}
		if hooks := d.webhookRoute(d.current.Load(), path); hooks != nil {
			return hooks, true
		}
		for _, route := range routes {
			if strings.HasPrefix(path+"/", strings.TrimSuffix(route.Name, "/")+"/") {
				return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					route.Value.Handler.ServeHTTP(w, r.WithContext(plugin.WithInbox(r.Context(), d.enqueue)))
				}), route.Value.Public
			}
		}
		return d.uiRoute(path), true
	})
}

func (d *daemon) enqueue(ctx context.Context, m plugin.Message) (string, error) {
	question := clawkit.Question{Text: m.Text, Verbatim: true, User: m.User, Owner: m.Owner, Agent: m.Agent, DeliverTo: m.DeliverTo}
	if m.Wait {
		return d.bot.Ask(ctx, question)
	}
	_, _, err := d.bot.Submit(ctx, question)
	return "", err
}

// startPlugins starts the services and fires gateway_start, and returns what undoes that.
func (d *daemon) startPlugins(ctx context.Context, address string) (stop func()) {
	ctx = context.WithoutCancel(ctx)
	d.reloading.Lock()
	defer d.reloading.Unlock()
	d.services.ctx, d.services.log = plugin.WithInbox(ctx, d.enqueue), d.log
	d.services.update(d.config())
	hook.GatewayStart.Notify(ctx, d.current.Load().bot.Hooks, hook.Gateway{Address: address})
	return func() {
		d.reloading.Lock()
		defer d.reloading.Unlock()
		ctx, cancel := context.WithTimeout(ctx, stopHooksTimeout)
		defer cancel()
		hooks := d.current.Load().bot.Hooks
		hook.GatewayStop.Notify(ctx, hooks, hook.Gateway{Address: address})
		hooks.Wait(ctx)
		d.services.stop()
	}
}

func (d *daemon) listPlugins(context.Context, *gateway.Call, protocol.Empty) (protocol.PluginsListResult, error) {
	return protocol.PluginsListResult{Plugins: host.ListPlugins(d.config().Plugins)}, nil
}

// fingerprint changes with an account, and with the plugin that serves it.
func fingerprint(cfg *config.Config, account config.Account) string {
	for _, status := range cfg.Plugins.Statuses() {
		if slices.Contains(status.Entries, plugin.Channels.Need(account.Channel)) {
			return account.Fingerprint() + status.Stamp
		}
	}
	return account.Fingerprint()
}
