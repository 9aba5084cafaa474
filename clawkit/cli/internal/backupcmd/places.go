package backupcmd

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/backup"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/config"
)

func (c command) layout(paths config.Paths) backup.Layout {
	return backup.Layout{Home: c.ConfigOptions().HomeDir(), State: paths.StateDir, Config: paths.File}
}

func backupsDir(cfg *config.Config) string { return filepath.Join(host.OwnDir(cfg), "backups") }

// skipped is what a workspace may have inside it, and is no part of it.
func skipped(cfg *config.Config) []string {
	return slices.DeleteFunc([]string{cfg.StateDir, host.OwnDir(cfg), cfg.LogFile}, func(name string) bool { return name == "" })
}

// places lists all that an installation is made of, but for its database.
func (c command) places(cfg *config.Config, workspaces bool) []backup.Place {
	all := []backup.Place{{Path: cfg.File, Config: true}}
	for _, name := range cfg.Files {
		// The working directory's .env may be any project's. A file that lies elsewhere may be the system's, such as a mounted secret.
		if name != filepath.Join(c.Dir, ".env") || name == cfg.Dotenv() {
			all = append(all, backup.Place{Path: name, Config: true, Live: !inside(cfg.StateDir, name) && !inside(filepath.Dir(cfg.File), name)})
		}
	}
	for _, name := range append(cfg.KeyFiles(), filepath.Join(cfg.StateDir, "credentials")) {
		all = append(all, backup.Place{Path: name, Live: true})
	}
	if workspaces {
		for _, agent := range cfg.Agents {
			all = append(all, backup.Place{Path: agent.Workspace})
		}
	}
	all = append(all, backup.Place{Path: filepath.Join(cfg.StateDir, "skills")}, backup.Place{Path: filepath.Join(cfg.StateDir, "extensions")})
	return append(all, ownPlaces(host.OwnDir(cfg), workspaces)...)
}

func inside(dir, name string) bool {
	rest, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(rest)
}

// ownPlaces takes whatever it does not know to leave out, so that a new feature's files are not forgotten.
func ownPlaces(own string, workspaces bool) (all []backup.Place) {
	leftOut := []string{
		"state.db*", "backups", ".*", // the store is dumped
		"*.lock", "*.log", "*.bak", "gateway-task.xml", // of this machine
		"tools/memory", "tools/skills", "tools/shell", "tools/browser", // an index, and caches
		"tools", "channels", "auth", // which are taken piece by piece
	}
	if !workspaces {
		leftOut = append(leftOut, "sandboxes", "deleted-*")
	}
	// An account's keys move on with every message, and its app refuses older ones. Auth profiles are likewise never taken back.
	live := []string{"channels/*/*", "auth/*"}
	for _, pattern := range append([]string{"*", "tools/*"}, live...) {
		names, _ := fs.Glob(os.DirFS(own), pattern) // only a bad pattern fails
		for _, name := range names {
			if !slices.ContainsFunc(leftOut, func(pattern string) bool { matched, _ := path.Match(pattern, name); return matched }) {
				all = append(all, backup.Place{Path: filepath.Join(own, name), Live: slices.Contains(live, pattern)})
			}
		}
	}
	return all
}
