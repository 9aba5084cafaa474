package backup

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/store/sqlite"
)

const (
	attempts = 3
	// largeFile is the size from which a file that only grew is not read again.
	largeFile = 16 << 20
)

var errUnsteady = errors.New("it kept changing while it was read")

// place adds a file or a folder. Links inside a folder are kept as links, and nothing outside it is read.
func (w *writer) place(name, path string, isDir bool) error {
	dir := path
	if !isDir {
		dir = filepath.Dir(path)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		w.miss(dir, err)
		return nil
	}
	defer root.Close()
	if isDir {
		return w.folder(name, root)
	}
	_, err = w.file(name, root, filepath.Base(path))
	return err
}

func (w *writer) folder(name string, dir *os.Root) error {
	entries, err := fs.ReadDir(dir.FS(), ".")
	if err != nil {
		w.miss(dir.Name(), err)
	}
	covered := map[string]bool{} // the journals of databases that were copied, which sort after them
	for _, entry := range entries {
		base := entry.Name()
		name, path := name+"/"+base, filepath.Join(dir.Name(), base)
		if covered[base] || strings.HasPrefix(base, scratchPrefix) || slices.Contains(w.roots, path) || slices.Contains(w.Skip, path) {
			continue
		}
		var failed error
		switch {
		case entry.IsDir():
			failed = w.subfolder(name, dir, base)
		case entry.Type().IsRegular():
			var copied bool
			if copied, failed = w.file(name, dir, base); copied {
				covered[base+"-wal"], covered[base+"-shm"], covered[base+"-journal"] = true, true, true
			}
		case entry.Type()&fs.ModeSymlink != 0:
			if target, err := dir.Readlink(base); err != nil {
				w.miss(path, err)
			} else {
				failed = w.tar.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: filepath.ToSlash(target), Mode: 0o777})
			}
		}
		if failed = errors.Join(failed, w.ctx.Err()); failed != nil {
			return failed
		}
	}
	return nil
}

func (w *writer) subfolder(name string, parent *os.Root, base string) error {
	dir, err := parent.OpenRoot(base)
	var info fs.FileInfo
	if err == nil {
		defer dir.Close()
		info, err = dir.Stat(".")
	}
	if err != nil {
		w.miss(filepath.Join(parent.Name(), base), err)
		return nil
	}
	if err := w.tar.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: int64(info.Mode().Perm()), ModTime: info.ModTime()}); err != nil {
		return err
	}
	return w.folder(name, dir)
}

// file adds a file, and again if it changed meanwhile: as in any tar file, the last entry of a name counts.
// It reports whether it was a SQLite database in use, which is copied through SQLite.
func (w *writer) file(name string, dir *os.Root, base string) (copied bool, err error) {
	path, problem := filepath.Join(dir.Name(), base), errUnsteady
	for attempt := 0; attempt < attempts && errors.Is(problem, errUnsteady) && err == nil; attempt++ {
		copied, problem, err = w.attempt(name, dir, base)
	}
	if problem != nil {
		w.miss(path, problem)
	}
	return copied, err
}

// attempt tells a problem of the file, after which the archive can go on, from an error of the archive.
func (w *writer) attempt(name string, dir *os.Root, base string) (copied bool, problem, err error) {
	file, problem := dir.OpenFile(base, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a pipe
	if problem != nil {
		return false, problem, nil
	}
	defer file.Close()
	info, problem := file.Stat()
	if problem != nil || !info.Mode().IsRegular() {
		return false, problem, nil
	}
	// Only PAX keeps parts of a second, without which a build tool would take some files for changed.
	header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), ModTime: info.ModTime(), Format: tar.FormatPAX}
	var uncopied error
	if busyDatabase(dir, base, file, info) {
		snapshot := filepath.Join(w.scratch, "snapshot")
		defer os.Remove(snapshot)
		if uncopied = sqlite.Copy(w.ctx, filepath.Join(dir.Name(), base), snapshot); uncopied == nil {
			if file, err = os.Open(snapshot); err != nil {
				return false, nil, err
			}
			defer file.Close()
			copied = true
		}
	}
	if problem, err = w.content(header, file); problem == nil && uncopied != nil {
		problem = errors.New("this database is locked or damaged, so its bytes were taken as they were")
	}
	return copied, problem, err
}

// busyDatabase spares an idle database the journals that opening it would leave beside it.
func busyDatabase(dir *os.Root, base string, file *os.File, info fs.FileInfo) bool {
	const magic = "SQLite format 3\x00"
	head := make([]byte, len(magic))
	if _, err := file.ReadAt(head, 0); err != nil || string(head) != magic {
		return false
	}
	_, noLog := dir.Lstat(base + "-wal")
	_, noJournal := dir.Lstat(base + "-journal")
	return noLog == nil || noJournal == nil || time.Since(info.ModTime()) < 5*time.Second
}

func (w *writer) content(header *tar.Header, file *os.File) (problem, err error) {
	before, problem := file.Stat()
	if problem != nil {
		return problem, nil
	}
	header.Size = before.Size()
	if err := w.tar.WriteHeader(header); err != nil {
		return nil, err
	}
	source := &padded{ctx: w.ctx, file: file}
	if _, err := io.CopyBuffer(w.tar, io.LimitReader(source, header.Size), w.buffer); err != nil {
		return nil, err
	}
	w.Files, w.Bytes = w.Files+1, w.Bytes+header.Size
	after, problem := file.Stat()
	switch {
	case source.err != nil && !errors.Is(source.err, io.EOF):
		return source.err, nil
	case problem != nil:
		return problem, nil
	case source.err == nil && after.Size() > header.Size && header.Size >= largeFile:
		return nil, nil
	case source.err != nil || after.Size() != header.Size || !after.ModTime().Equal(before.ModTime()):
		return errUnsteady, nil
	}
	return nil, nil
}

// padded gives zeros once its file ends or fails, as an entry must have the size that it has announced.
type padded struct {
	ctx  context.Context
	file *os.File
	err  error
}

func (p *padded) Read(b []byte) (n int, err error) {
	if p.err == nil {
		n, p.err = p.file.Read(b)
		return n, p.ctx.Err()
	}
	clear(b)
	return len(b), p.ctx.Err()
}
