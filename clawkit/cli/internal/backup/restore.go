package backup

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

// maxConfig is the size above which a file is no config, and so has no paths to mend.
const maxConfig = 16 << 20

// Apply unpacks the places beside their targets, and swaps them in. What was there is moved to the folder aside.
// Last it hands the records to load, which may set more aside. If any of that fails, all is put back.
func (p *Plan) Apply(ctx context.Context, aside string, load func(*Moves, iter.Seq2[store.Record, error]) error) (notes []string, err error) {
	r := &restore{Plan: p, Moves: Moves{aside: aside}, stages: make([]*os.Root, len(p.Steps)), buffer: make([]byte, 1<<16)}
	r.others = resolveAll(append([]string{p.archive.file.Name(), aside}, p.target.Skip...))
	for _, step := range p.Steps {
		r.others = append(r.others, step.To)
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, r.undo())
		}
		r.removeStages()
		if err != nil {
			r.removeMade()
		}
	}()
	if err := r.unpack(ctx); err != nil {
		return nil, err
	}
	for i, step := range p.Steps {
		if step.Action == Keep {
			continue
		}
		staged := filepath.Join(r.stages[i].Name(), p.archive.folder(i))
		if step.Dir {
			err = r.swapFolder(staged, step.To, p.archive.folder(i))
		} else {
			err = r.Replace(step.To, staged, p.archive.folder(i))
		}
		if err != nil {
			return nil, err
		}
	}
	err = load(&r.Moves, p.archive.records(ctx, p.mendRecord))
	r.sync()
	return r.notes, err
}

// restore is one run of [Plan.Apply].
type restore struct {
	*Plan
	Moves
	// stages holds a folder on the disk of each place. A folder's own is inside it, as it may be a mount point.
	stages []*os.Root
	// others is what a folder may hold that is not its own: other places, the archive, and what is skipped.
	others []string
	buffer []byte
}

func (r *restore) unpack(ctx context.Context) error {
	for i, step := range r.Steps {
		if step.Action == Keep {
			continue
		}
		dir := step.To
		if !step.Dir {
			dir = filepath.Dir(dir)
		}
		if err := r.mkdirAll(dir); err != nil {
			return err
		}
		stage, err := os.MkdirTemp(dir, scratchPrefix)
		if err == nil {
			r.stages[i], err = os.OpenRoot(stage)
		}
		if err == nil && step.Dir {
			err = r.stages[i].Mkdir(r.archive.folder(i), 0o700)
		}
		if err != nil {
			return err
		}
	}
	return r.archive.read(ctx, nil, func(it item) error {
		stage := r.stages[it.place]
		switch {
		case stage == nil:
			return nil
		case it.Typeflag == tar.TypeDir:
			return stage.Mkdir(it.path, fs.FileMode(it.Mode&0o777)|0o700)
		case it.Typeflag == tar.TypeSymlink:
			target, _ := r.moved(it.Linkname)
			if err := stage.Symlink(target, it.path); err != nil { // as on Windows, for most users
				r.notes = append(r.notes, fmt.Sprint("a link was not restored: ", err))
			}
			return nil
		}
		return r.write(stage, it)
	})
}

func (r *restore) write(stage *os.Root, it item) error {
	mode := fs.FileMode(it.Mode & 0o777)
	if step := r.Steps[it.place]; step.Config && !step.Dir {
		if mode &= 0o700; it.Size <= maxConfig {
			text, err := io.ReadAll(it)
			if err != nil {
				return err
			}
			it.Reader = strings.NewReader(r.mendConfig(string(text)))
		}
	}
	_ = stage.Remove(it.path) // an earlier attempt at a file that was changing
	file, err := stage.OpenFile(it.path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, mode)
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(struct{ io.Writer }{file}, it, r.buffer)
	return errors.Join(err, file.Sync(), file.Close(), stage.Chtimes(it.path, it.ModTime, it.ModTime))
}

// stays reports whether a path inside a restored folder is not that folder's to change, or else holds such a path.
func (r *restore) stays(path string) (itself, inside bool) {
	itself = strings.HasPrefix(filepath.Base(path), scratchPrefix) || slices.Contains(r.others, path)
	return itself, slices.ContainsFunc(r.others, func(other string) bool { return within(path, other) })
}

// swapFolder makes dir hold what staged does, and no more, but for what stays.
func (r *restore) swapFolder(staged, dir, label string) error {
	var names []string
	for _, folder := range []string{staged, dir} {
		entries, err := os.ReadDir(folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		from, to, label := filepath.Join(staged, name), filepath.Join(dir, name), filepath.Join(label, name)
		info, missing := os.Lstat(from)
		var err error
		switch itself, inside := r.stays(to); {
		case !itself && !inside:
			err = r.Replace(to, from, label)
		case !itself && (missing != nil || info.IsDir()):
			if err = r.mkdirAll(to); err == nil {
				err = r.swapFolder(from, to, label)
			}
		case missing == nil:
			r.notes = append(r.notes, to+" was not restored, as something else belongs there")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *restore) removeStages() {
	for _, stage := range r.stages {
		if stage != nil {
			_ = stage.Close()
			_ = os.RemoveAll(stage.Name()) // it holds nothing but copies from the archive
		}
	}
}
