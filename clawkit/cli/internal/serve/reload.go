package serve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/clawkit-go/openclaw/clawkit/config"
)

const (
	// settle lets an editor finish saving.
	settle = 150 * time.Millisecond
	// recheck catches what no event tells of, as on a network disk.
	recheck = 30 * time.Second
	// catchUpWait is the most that a new connection waits for a reload.
	catchUpWait = 2 * time.Second
)

// watch reloads the config whenever one of its files changes, until ctx ends.
// Events only say when to look, as editors and mounts replace files in many ways.
func (d *daemon) watch(ctx context.Context) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		d.log.Warn("edits of the config will take up to half a minute to apply", "error", err)
		watcher = &fsnotify.Watcher{}
	} else {
		defer watcher.Close()
	}
	look := time.NewTimer(settle)
	defer look.Stop()
	due := true
	for {
		select {
		case <-ctx.Done():
			return
		case <-watcher.Errors: //nolint:errcheck // the recheck finds what was missed
		case <-watcher.Events:
			if !due {
				due = true
				look.Reset(settle)
			}
		case <-d.restart:
			_ = d.reloadAfresh(ctx, true) // it logs
		case done := <-d.hurry:
			d.reloadIfEdited(ctx)
			close(done)
		case <-look.C:
			// A refused config is tried at each look, as it may be mended in a file that we do not know of yet.
			d.reloadIfEdited(ctx)
			if err == nil {
				follow(watcher, d.current.Load().files)
			}
			due = false
			look.Reset(recheck)
		}
	}
}

// edited returns the stamps of the config's files, and whether they call for a reload.
func (d *daemon) edited() (string, bool) {
	current := d.current.Load()
	now := stamps(current.files, time.Time{})
	return now, current.cfg.Gateway.Reload && now != current.stamps
}

func (d *daemon) reloadIfEdited(ctx context.Context) {
	if _, edited := d.edited(); edited {
		_ = d.reload(ctx) // it logs
	}
}

// catchingUp applies an edit before the next connection, so that a script's next command already sees it.
type catchingUp struct {
	net.Listener
	daemon *daemon
	tried  string // so that connections cannot have a refused config read again and again
}

func (l *catchingUp) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if now, edited := l.daemon.edited(); err == nil && edited && now != l.tried {
		l.tried = now
		done, late := make(chan struct{}), time.After(catchUpWait)
		select {
		case l.daemon.hurry <- done:
			select {
			case <-done:
			case <-late:
			}
		case <-late:
		}
	}
	return conn, err
}

func follow(watcher *fsnotify.Watcher, files []string) {
	for _, file := range files {
		_ = watcher.Add(filepath.Dir(file)) // it need not exist
		if target, err := filepath.EvalSymlinks(file); err == nil {
			_ = watcher.Add(filepath.Dir(target))
		}
	}
}

// stamps changes when any of the files does. One that was written since readAt, unless that is zero, counts as changed.
func stamps(files []string, readAt time.Time) string {
	var all strings.Builder
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			stale := !readAt.IsZero() && info.ModTime().After(readAt) && info.ModTime().Before(time.Now())
			fmt.Fprintln(&all, file, info.Size(), info.ModTime().UnixNano(), stale)
		}
	}
	return all.String()
}

// reload puts the config on disk into effect. After an error the last good one keeps serving.
func (d *daemon) reload(ctx context.Context) error { return d.reloadAfresh(ctx, false) }

// restartSoon is /restart.
func (d *daemon) restartSoon() {
	select {
	case d.restart <- struct{}{}:
	default:
	}
}

func (d *daemon) reloadAfresh(ctx context.Context, afresh bool) error {
	d.reloading.Lock()
	defer d.reloading.Unlock()
	d.afresh = afresh
	err := d.swap(ctx)
	d.host.UsePlugins(d.config())
	if err != nil && ctx.Err() == nil && err.Error() != d.refusal {
		d.log.Error("the config was not reloaded, and the last good one keeps serving", "error", err)
	}
	d.refusal = fmt.Sprint(err)
	return err
}

func (d *daemon) swap(ctx context.Context) error {
	old, loaded := d.current.Load(), time.Now()
	cfg, err := d.host.LoadConfig(ctx)
	if err != nil {
		return err
	}
	if cfg.Missing && !old.cfg.Missing {
		return badSetting(cfg, "", "the file is gone", "put it back")
	}
	next, err := d.build(ctx, cfg, old, loaded)
	if err != nil {
		return err
	}
	if err := next.settings.Check(); err != nil {
		return err
	}
	if err := d.bot.Update(next.bot); err != nil {
		return err
	}
	d.adoptAutomation(ctx, next)
	d.current.Store(next)
	select {
	case d.reloaded <- struct{}{}:
	default:
	}
	d.mountPlugins(cfg)
	d.services.update(cfg)
	if err := errors.Join(d.host.CloseOldKits(), cfg.Plugins.Prune()); err != nil {
		d.log.Warn("tools or plugins of the old config did not stop cleanly", "error", err)
	}
	// Last, as a client whose own request changed the secret has only a moment left to be answered.
	if err := d.server.Update(next.settings); err != nil {
		return err
	}
	d.logFile.level.Set(d.level(cfg))
	d.log.Info("the config was reloaded")
	if fixed(cfg) != fixed(old.cfg) {
		d.log.Warn("the address, TLS files, log file and database change only at a restart: " + d.host.Program() + " gateway restart")
	}
	return nil
}

func fixed(cfg *config.Config) string {
	g := cfg.Gateway
	return fmt.Sprintln(g.Bind, g.CustomBindHost, g.Port, g.CertFile, g.KeyFile, cfg.LogFile, cfg.Database.URL != nil)
}
