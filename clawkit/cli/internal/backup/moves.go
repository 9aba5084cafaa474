package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Moves is the renames of a restore, which can be taken back. It deletes no file.
type Moves struct {
	aside string
	done  [][2]string
	made  []string // folders, parents first
	notes []string
}

// setAside moves what is at path, if anything, to the name label in the restore's folder for that.
func (m *Moves) setAside(path, label string) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if m.move(path, filepath.Join(m.aside, label)) == nil {
		return nil
	}
	// It is on another disk, so it stays on that.
	near := filepath.Join(filepath.Dir(path), scratchPrefix+filepath.Base(m.aside))
	if note := "what was replaced on another disk is in " + near; !slices.Contains(m.notes, note) {
		m.notes = append(m.notes, note)
	}
	return m.move(path, filepath.Join(near, filepath.Base(path)))
}

// Replace sets aside what is at path, and moves there what is at with, if anything.
func (m *Moves) Replace(path, with, label string) error {
	if err := m.setAside(path, label); err != nil {
		return err
	}
	if _, err := os.Lstat(with); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return m.move(with, path)
}

func (m *Moves) move(from, to string) error {
	if err := m.mkdirAll(filepath.Dir(to)); err != nil {
		return err
	}
	if err := rename(from, to); err != nil {
		return err
	}
	m.done = append(m.done, [2]string{from, to})
	return nil
}

func rename(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: fs.ErrExist}
	}
	return os.Rename(from, to)
}

func (m *Moves) mkdirAll(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := m.mkdirAll(filepath.Dir(dir)); err != nil {
		return err
	}
	m.made = append(m.made, dir)
	return os.Mkdir(dir, 0o700)
}

func (m *Moves) sync() {
	synced := map[string]bool{}
	for _, move := range m.done {
		if dir := filepath.Dir(move[1]); !synced[dir] {
			synced[dir] = true
			syncDir(dir)
		}
	}
}

func (m *Moves) undo() (err error) {
	for _, move := range slices.Backward(m.done) {
		if failed := rename(move[1], move[0]); failed != nil {
			err = errors.Join(err, fmt.Errorf("this could not be put back, so move it yourself: %w", failed))
		}
	}
	return err
}

func (m *Moves) removeMade() {
	for _, dir := range slices.Backward(m.made) {
		_ = os.Remove(dir) // unless something is in it
	}
}
