package backup

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

// chunkSize bounds the records that are held in memory, as tar needs an entry's size before its content.
const chunkSize = 1 << 20

// Source is what goes into an archive.
type Source struct {
	Layout
	Release, Database string
	Store             store.Portable
	// Places that do not exist are left out. Dir is found out.
	Places []Place
	// Skip is left out of the folders that hold it. A place inside it is still taken.
	Skip []string
}

// Holds reports whether a file at path would be a part of the archive.
func (s Source) Holds(path string) bool {
	skip := resolveAll(s.Skip)
	for path = resolve(path); ; path = filepath.Dir(path) {
		if slices.ContainsFunc(s.Places, func(p Place) bool { return resolve(p.Path) == path }) {
			return true
		}
		if slices.Contains(skip, path) || path == filepath.Dir(path) {
			return false
		}
	}
}

// Report is the outcome of [Create].
type Report struct {
	Count
	// Missed names each file that is not in the archive, or not whole, and why.
	Missed []string
}

// Create writes an archive that only this user can read. It appears whole and synced or not at all, and replaces nothing.
func Create(ctx context.Context, name string, from Source) (Report, error) {
	if _, err := os.Lstat(name); err == nil {
		return Report{}, fmt.Errorf("%s exists; name another file", name)
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return Report{}, err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(name), scratchPrefix)
	if err != nil {
		return Report{}, err
	}
	defer os.RemoveAll(scratch)
	file, err := os.OpenFile(filepath.Join(scratch, "archive"), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return Report{}, err
	}
	defer file.Close()
	buffered := bufio.NewWriterSize(file, 1<<16)
	zipped, _ := gzip.NewWriterLevel(buffered, gzip.BestSpeed) // only a bad level fails
	from.Skip = resolveAll(from.Skip)
	w := &writer{Source: from, ctx: ctx, tar: tar.NewWriter(zipped), scratch: scratch, buffer: make([]byte, 1<<16)}
	for _, step := range []func() error{w.all, w.tar.Close, zipped.Close, buffered.Flush, file.Sync, file.Close} {
		if err := step(); err != nil {
			return Report{}, err
		}
	}
	// A link fails if the name was taken meanwhile. Not every disk has links.
	if err = os.Link(file.Name(), name); err != nil && !errors.Is(err, fs.ErrExist) {
		err = os.Rename(file.Name(), name)
	}
	syncDir(filepath.Dir(name))
	return w.Report, err
}

func syncDir(name string) {
	if dir, err := os.Open(name); err == nil {
		_ = dir.Sync() // not every system can
		_ = dir.Close()
	}
}

// writer is one run of [Create].
type writer struct {
	Source
	Report
	ctx     context.Context
	tar     *tar.Writer
	scratch string
	buffer  []byte
	roots   []string // of the manifest's places, with links resolved
}

func (w *writer) all() error {
	manifest := Manifest{Format: format, Release: w.Release, Created: time.Now().Truncate(time.Second), Database: w.Database,
		Layout: Layout{filepath.ToSlash(w.Home), filepath.ToSlash(w.State), filepath.ToSlash(w.Config)}}
	for _, place := range w.Places {
		root := resolve(place.Path)
		info, err := os.Stat(root)
		switch {
		case errors.Is(err, fs.ErrNotExist) || slices.Contains(w.roots, root):
		case err != nil:
			w.miss(root, err)
		case info.IsDir() || info.Mode().IsRegular():
			place.Path, place.Dir = filepath.ToSlash(place.Path), info.IsDir()
			manifest.Places, w.roots = append(manifest.Places, place), append(w.roots, root)
		}
	}
	// The store is first, so that each file that its records name was written before the files are read.
	if err := errors.Join(w.json(manifestName, manifest), w.records()); err != nil {
		return err
	}
	for i, root := range w.roots {
		if err := w.place(filesPrefix+manifest.folder(i), root, manifest.Places[i].Dir); err != nil {
			return err
		}
	}
	return w.json(endName, w.Count)
}

func (w *writer) records() error {
	var chunk bytes.Buffer
	lines, chunks := json.NewEncoder(&chunk), 0
	lines.SetEscapeHTML(false)
	flush := func() error {
		defer chunk.Reset()
		chunks++
		return w.entry(fmt.Sprintf("%s%06d.jsonl", storePrefix, chunks), chunk.Bytes())
	}
	for record, err := range w.Store.Dump(w.ctx) {
		if err == nil {
			err = lines.Encode(record)
		}
		if w.Records++; err == nil && chunk.Len() >= chunkSize {
			err = flush()
		}
		if err != nil {
			return err
		}
	}
	return flush()
}

func (w *writer) json(name string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return w.entry(name, append(text, '\n'))
}

func (w *writer) entry(name string, content []byte) error {
	if err := w.tar.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o600, ModTime: time.Now().Truncate(time.Second)}); err != nil {
		return err
	}
	_, err := w.tar.Write(content)
	return err
}

// miss notes a file that could not be read, unless it has just been removed.
func (w *writer) miss(path string, err error) {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if !errors.Is(err, fs.ErrNotExist) {
		w.Missed = append(w.Missed, fmt.Sprint(path, ": ", err))
	}
}
