package manage

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/config"
)

// fileModes finds the files and directories that other users of this machine can read or change.
func (m *manager) fileModes(e *config.Editor, cfg *config.Config) (findings []finding) {
	if runtime.GOOS == "windows" { // where modes say nothing of who has access
		return nil
	}
	check := func(path, holds string, ifReadable severity) {
		info, err := os.Stat(path)
		if err != nil || info.Mode().Perm()&0o066 == 0 {
			return
		}
		private := info.Mode().Perm() &^ 0o077
		f := finding{Check: "file-mode", Severity: ifReadable, Text: fmt.Sprintf("other users can read %s, which holds %s", path, holds),
			Remedy: fmt.Sprintf("chmod %o %q", private, path), fix: func() error { return os.Chmod(path, private) }}
		if info.Mode().Perm()&0o002 != 0 {
			f.Severity, f.Text = problem, "other users can change "+path
		}
		switch {
		case !reachable(path) || info.Mode().Perm()&0o006 == 0: // a group is often the user alone
			f.Severity, f.Text = warning, fmt.Sprintf("%s holds %s, and its mode is %o", path, holds, info.Mode().Perm())
		case info.Mode()&fs.ModeSticky != 0:
			f.fix = nil // a directory that is meant to be shared
		}
		findings = append(findings, f)
	}
	check(cfg.StateDir, "the assistant's state", warning)
	check(host.OwnDir(cfg), "every conversation", warning)
	check(host.DatabaseFile(cfg), "every conversation", problem)
	check(filepath.Join(cfg.StateDir, "credentials"), "logins", warning)
	for _, name := range cfg.Files {
		if name == filepath.Join(m.Dir, ".env") && name != cfg.Dotenv() {
			continue // some project's, not ours
		}
		for _, version := range append([]string{name}, backupsOf(name)...) {
			if e.HoldsSecrets(name) {
				check(version, "secrets", problem)
			} else {
				check(version, "settings", warning)
			}
		}
	}
	return findings
}

// reachable reports whether all users may pass through each directory above path.
func reachable(path string) bool {
	path, err := filepath.EvalSymlinks(path)
	for dir := filepath.Dir(path); err == nil && dir != path; path, dir = dir, filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o001 == 0 {
			return false
		}
	}
	return true
}

func backupsOf(name string) (backups []string) {
	entries, _ := os.ReadDir(filepath.Dir(name))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filepath.Base(name)+".bak") {
			backups = append(backups, filepath.Join(filepath.Dir(name), entry.Name()))
		}
	}
	slices.Sort(backups)
	return backups
}

// Within reports whether path is dir, or lies under it.
func Within(dir, path string) bool {
	rest, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rest)
}
