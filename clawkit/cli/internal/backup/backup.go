// Package backup writes a store and the files around it to one archive, and puts them back.
//
// An archive is a gzipped tar file: manifest.json, the store's records as lines of JSON under store/,
// each place under files/, and end.json, which counts them. docs/backup.md has the rules.
package backup

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// format rises when an earlier release would misread an archive, or drop a part of it.
const format = 1

const (
	manifestName = "manifest.json"
	endName      = "end.json"
	storePrefix  = "store/"
	filesPrefix  = "files/"

	// scratchPrefix begins the name of whatever this package puts beside users' files. No archive takes those in.
	scratchPrefix = ".openclaw-backup-"
)

// Errors of reading an archive.
var (
	ErrNotBackup = errors.New("this is not an archive of `openclaw backup create`; to move in from OpenClaw, unpack its archive and run `openclaw import`")
	ErrDamaged   = errors.New("the archive is damaged or cut short; copy it again, or use another")
	ErrNewer     = errors.New("the archive was made by a newer release; upgrade to read it")
)

// Layout is where an installation is on its machine.
type Layout struct {
	Home   string `json:"home"`
	State  string `json:"state"`
	Config string `json:"config"`
}

// Place is a file, or a folder with all that is in it.
type Place struct {
	Path string `json:"path"`
	Dir  bool   `json:"dir,omitempty"`
	// Config marks the config, or a file that it reads.
	Config bool `json:"config,omitempty"`
	// Live marks what is restored only where it is missing, because an older copy would do harm.
	Live bool `json:"live,omitempty"`
}

// Manifest says what an archive holds. Its paths have forward slashes.
type Manifest struct {
	Format  int       `json:"format"`
	Release string    `json:"release"`
	Created time.Time `json:"created"`
	// Database tells the database that the config named from any other.
	Database string `json:"database,omitempty"`
	Layout
	Places []Place `json:"places"`
}

// folder is the name under which a place is in the archive.
func (m Manifest) folder(place int) string {
	path := m.Places[place].Path
	return fmt.Sprint(place, "-", strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`\:*?"<>|`, r) { // which some system would refuse, or take for a path
			return '_'
		}
		return r
	}, path[strings.LastIndex(path, "/")+1:]))
}

// Count is how much an archive holds.
type Count struct {
	Records int64 `json:"records"`
	Files   int64 `json:"files"`
	Bytes   int64 `json:"bytes"` // of the files
}

// below returns what follows dir in path, from its slash on, if path is dir or inside it.
func below(dir, path string) (rest string, ok bool) {
	dir = strings.TrimSuffix(filepath.ToSlash(dir), "/")
	rest, ok = strings.CutPrefix(filepath.ToSlash(path), dir)
	return rest, ok && dir != "" && (rest == "" || rest[0] == '/')
}

func within(dir, path string) bool {
	_, ok := below(dir, path)
	return ok
}

// resolve follows the links in as much of a path as exists.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolve(dir), filepath.Base(path))
	}
	return path
}

func resolveAll(paths []string) (resolved []string) {
	for _, path := range paths {
		resolved = append(resolved, resolve(path))
	}
	return resolved
}
