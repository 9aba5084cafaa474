package serve

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clawkit-go/openclaw/clawkit"
	"github.com/clawkit-go/openclaw/clawkit/canvas"
	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/manage"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/movein"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/gateway/botapi"
	"github.com/clawkit-go/openclaw/clawkit/schedule"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

const stopTimeout = 3 * time.Second

// daemon is one run of the gateway.
type daemon struct {
	host    *host.Host
	flags   flags
	version string

	log      *slog.Logger
	logFile  *logFile
	store    store.Store
	bot      *clawkit.Service
	server   *gateway.Server
	services services
	canvas   canvas.Host
	automation

	restart   chan struct{}      // asks watch to start all accounts anew
	hurry     chan chan struct{} // asks watch to look now, and to close the channel after
	reloaded  chan struct{}      // wakes openLate
	reloading sync.Mutex
	afresh    bool   // the reload keeps no account as it is
	refusal   string // why the last reload failed
	current   atomic.Pointer[generation]
}

// generation is one config, and all that is made from it.
type generation struct {
	cfg       *config.Config
	files     []string // to watch
	stamps    string   // of its files, from before they were read
	bot       *clawkit.Bot
	settings  gateway.Settings
	channels  map[string]channel.Channel // by the fingerprint of their account
	unstarted []botapi.Unstarted
	unopened  []config.Account // those of the unstarted whose plugin failed, and not their config
	automated
}

func (d *daemon) config() *config.Config { return d.current.Load().cfg }

func (d *daemon) run(ctx context.Context) error {
	loaded := time.Now()
	cfg, err := d.host.LoadConfig(ctx)
	if err != nil {
		return err
	}
	return host.WithState(ctx, cfg, func(db store.Store) error {
		if err := d.openLog(cfg); err != nil {
			return err
		}
		defer d.logFile.Close()
		defer func() { // while they can still log
			if err := d.host.Plugins.Close(); err != nil {
				d.log.Warn("a plugin did not stop cleanly", "error", err)
			}
		}()
		d.store, d.ready, d.restart = db, make(chan struct{}), make(chan struct{}, 1)
		d.reloaded = make(chan struct{}, 1)
		d.host.Scheduler = func() *schedule.Scheduler {
			<-d.ready
			return d.scheduler
		}
		d.canvas.Values, d.canvas.Show, d.canvas.Origin = db, d.showPage, func() string { return d.origin("") }
		d.host.Equip = func(cfg *config.Config, bot *clawkit.Bot) {
			manage.AddChatCommands(d.host, cfg, bot, d.restartSoon)
			d.addDeviceTools(bot)
		}
		first, err := d.build(ctx, cfg, nil, loaded)
		if err != nil {
			if movein.Waiting(ctx, cfg.StateDir, db) { // which may bring the key that is missing
				err = fmt.Errorf("%w\n%s", err, movein.Reminder(d.host))
			}
			return err
		}
		d.current.Store(first)
		if d.bot, err = first.bot.Start(ctx); err != nil {
			return err
		}
		defer d.bot.Close()
		return d.serve(ctx)
	})
}

func (d *daemon) serve(ctx context.Context) error {
	defer d.stopAutomation()
	listener, err := d.listen(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	d.hurry = make(chan chan struct{})
	var background sync.WaitGroup
	background.Go(func() {
		defer cancel()
		err = d.server.Serve(&catchingUp{Listener: listener, daemon: d})
	})
	d.log.Info("the gateway is running", "address", listener.Addr().String(), "config", d.config().File)
	d.advise(ctx)
	d.showUI(ctx)
	stopPlugins := d.startPlugins(ctx, listener.Addr().String())
	defer d.boot(ctx)()
	go d.openLate(ctx) // not waited for, as only the closing of its plugin ends an open that hangs
	d.watch(ctx)
	stopPlugins()
	d.canvas.Close()

	stopCtx, stopped := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer stopped()
	if err := d.server.Shutdown(stopCtx, "the gateway is stopping"); err != nil {
		d.log.Warn("some requests were cut short", "error", err)
	}
	background.Wait()
	d.log.Info("the gateway has stopped")
	return err
}

// build makes all that a config asks for, and starts nothing. An account that has not changed keeps its channel.
func (d *daemon) build(ctx context.Context, cfg *config.Config, old *generation, loaded time.Time) (next *generation, err error) {
	files := slices.Concat(cfg.Files, cfg.Plugins.Files)
	next = &generation{cfg: cfg, files: files, stamps: stamps(files, loaded), channels: map[string]channel.Channel{}}
	if err := d.flags.apply(cfg); err != nil {
		return nil, err
	}
	if next.settings, err = settings(cfg); err != nil {
		return nil, err
	}
	// With no chat account, no message can be refused while the owner picks a model in the browser.
	needsModel := len(cfg.Accounts) > 0 || !cfg.Gateway.ControlUI
	if next.bot, err = d.host.ReadyBot(ctx, cfg, d.store, d.log, needsModel); err != nil {
		return nil, err
	}
	next.bot.Answered = movein.Answered(ctx, d.store)
	if err := d.automate(ctx, next); err != nil {
		return nil, err
	}
	for _, account := range cfg.Accounts {
		ch := d.running(old, account, fingerprint(cfg, account))
		if ch == nil {
			if ch, err = d.host.Channel(account, d.log); err != nil {
				d.log.Error(err.Error())
				next.unstarted = append(next.unstarted, botapi.Unstarted{Channel: account.Channel, Account: account.Config.Account, Err: errors.Unwrap(err)})
				if account.Err == nil {
					next.unopened = append(next.unopened, account)
				}
				continue
			}
		}
		next.channels[fingerprint(cfg, account)], next.bot.Channels = ch, append(next.bot.Channels, ch)
	}
	return next, nil
}

// running returns the channel that already serves just this account, if it has not stopped.
func (d *daemon) running(old *generation, account config.Account, fingerprint string) channel.Channel {
	if old == nil || account.Err != nil || d.afresh {
		return nil
	}
	ch := old.channels[fingerprint]
	for _, status := range d.bot.Accounts() {
		if ch != nil && status.Running && status.Channel.Info().Address() == ch.Info().Address() {
			return ch
		}
	}
	return nil
}

func (d *daemon) advise(ctx context.Context) {
	cfg := d.config()
	if movein.Waiting(ctx, cfg.StateDir, d.store) {
		d.log.Warn(movein.Reminder(d.host))
	}
	if cfg.Database.URL != nil {
		if _, err := os.Stat(host.DatabaseFile(cfg)); err == nil {
			d.log.Warn("database.url is set, so this file is not used; bring its content over as docs/scaling.md says, or remove it", "file", host.DatabaseFile(cfg))
		}
	}
	if len(cfg.Accounts) == 0 {
		d.log.Info("no chat account is configured; to add one, run: " + d.host.Program() + " channels add")
	} else if owned, err := host.HasOwner(ctx, cfg, d.store); !owned && err == nil {
		d.log.Warn("no owner is set, so nobody in chat has the owner's tools or notes; run: " + d.host.Program() + " pairing owner <channel> <your id>")
	}
}
