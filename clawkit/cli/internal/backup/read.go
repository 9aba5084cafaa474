package backup

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

const maxManifest = 16 << 20

// Archive is an archive that has been read to its end, and found whole.
type Archive struct {
	Manifest
	Count
	file *os.File
}

// Open reads all of an archive: it decodes every record, and checks every name, the counts and the checksum.
func Open(ctx context.Context, name string) (*Archive, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file; name the archive", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	a := &Archive{file: file}
	if err := a.read(ctx, func(store.Record) error { return nil }, nil); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", name, err), file.Close())
	}
	return a, nil
}

// Close closes the file.
func (a *Archive) Close() error { return a.file.Close() }

// item is a file, a folder or a link in an archive.
type item struct {
	*tar.Header
	io.Reader
	place int
	// path begins with the place's folder, and leads nowhere else.
	path string
}

func damaged(why any) error { return fmt.Errorf("%w (%v)", ErrDamaged, why) }

// read goes through the archive from its start. Either function may be nil, to pass over that part.
func (a *Archive) read(ctx context.Context, record func(store.Record) error, file func(item) error) error {
	plain, err := gzip.NewReader(bufio.NewReaderSize(io.NewSectionReader(a.file, 0, math.MaxInt64), 1<<16))
	if errors.Is(err, gzip.ErrHeader) {
		return ErrNotBackup
	} else if err != nil {
		return damaged(err)
	}
	source := &watched{ctx: ctx, Reader: plain}
	err = a.entries(tar.NewReader(source), record, file)
	if err == nil {
		_, err = io.Copy(io.Discard, source) // the checksum is at the very end
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case source.err != nil:
		return damaged(source.err)
	}
	return err
}

// watched tells the faults of the archive from those of whatever is done with it.
type watched struct {
	io.Reader
	ctx context.Context
	err error
}

func (w *watched) Read(b []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.Reader.Read(b)
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

func (a *Archive) entries(entries *tar.Reader, record func(store.Record) error, file func(item) error) error {
	manifest, err := readManifest(entries)
	if err != nil {
		return err
	}
	if a.Format == 0 {
		a.Manifest = manifest
	} else if !slices.Equal(a.Places, manifest.Places) {
		return damaged("it changed while it was read")
	}
	folders := map[string]int{}
	for i := range a.Places {
		folders[a.folder(i)] = i
	}
	var count Count
	for {
		header, err := entries.Next()
		if err != nil {
			return damaged(err)
		}
		name, isFile := strings.CutPrefix(strings.TrimSuffix(header.Name, "/"), filesPrefix)
		folder, _, nested := strings.Cut(name, "/")
		place, known := folders[folder]
		switch {
		case name == endName && !isFile:
			if err := json.NewDecoder(io.LimitReader(entries, maxManifest)).Decode(&a.Count); err != nil {
				return damaged(err)
			}
			if record == nil {
				count.Records = a.Records
			}
			if _, err := entries.Next(); count != a.Count || !errors.Is(err, io.EOF) {
				return damaged("it holds more or less than was written")
			}
			return nil
		case strings.HasPrefix(name, storePrefix) && !isFile:
			if record != nil {
				err = readRecords(entries, &count, record)
			}
		case !isFile || !known || path.Clean(name) != name || nested != a.Places[place].Dir,
			header.Typeflag != tar.TypeReg && (!nested || header.Typeflag != tar.TypeDir && header.Typeflag != tar.TypeSymlink):
			return damaged(fmt.Sprintf("%q does not belong in it", header.Name))
		default:
			if header.Typeflag == tar.TypeReg {
				count.Files, count.Bytes = count.Files+1, count.Bytes+header.Size
			}
			if file != nil {
				err = file(item{header, entries, place, name})
			}
		}
		if err != nil {
			return err
		}
	}
}

func readManifest(entries *tar.Reader) (m Manifest, err error) {
	if header, err := entries.Next(); err != nil || header.Name != manifestName {
		return m, ErrNotBackup
	}
	err = json.NewDecoder(io.LimitReader(entries, maxManifest)).Decode(&m)
	switch {
	case m.Format > format:
		return m, ErrNewer
	case err != nil:
		return m, damaged(err)
	case m.Format < 1:
		return m, ErrNotBackup
	}
	for _, place := range m.Places {
		if place.Path == "" || slices.Contains(strings.FieldsFunc(place.Path, func(r rune) bool { return r == '/' || r == '\\' }), "..") {
			return m, damaged(&fs.PathError{Op: "place", Path: place.Path, Err: fs.ErrInvalid})
		}
	}
	return m, nil
}

func readRecords(chunk io.Reader, count *Count, use func(store.Record) error) error {
	for lines := json.NewDecoder(chunk); ; count.Records++ {
		var record store.Record
		switch err := lines.Decode(&record); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return damaged(err)
		case record == store.Record{}:
			return damaged(store.ErrEmptyRecord)
		}
		if err := use(record); err != nil {
			return err
		}
	}
}

// records yields the store's records, and then an error unless the whole archive is still sound.
func (a *Archive) records(ctx context.Context, mend func(store.Record)) iter.Seq2[store.Record, error] {
	return func(yield func(store.Record, error) bool) {
		stopped := false
		err := a.read(ctx, func(record store.Record) error {
			if mend(record); !yield(record, nil) {
				stopped = true
				return context.Canceled
			}
			return nil
		}, nil)
		if err != nil && !stopped {
			yield(store.Record{}, err)
		}
	}
}
