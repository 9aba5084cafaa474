//go:build unix

// Package postgrestest runs a real PostgreSQL server for tests, in a temporary folder and on a socket there.
package postgrestest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// Password is that of the user in every URL. The server asks for it.
const Password = "swordfish-for-tests"

// Server is one running PostgreSQL.
type Server struct {
	t         testing.TB
	bin, dir  string
	as        *syscall.Credential // PostgreSQL refuses to run as root
	settings  []string
	process   *exec.Cmd
	leash     interface{ Close() error }
	databases atomic.Int32
}

// Start runs a server until the test ends, or skips the test if none is installed. It does not
// sync, which only a crash of the machine would show. Settings are such as "fsync=on".
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		t.Skip("PostgreSQL is not installed; on Debian: apt-get install postgresql")
	}
	dir, err := os.MkdirTemp("", "pg") // short, for the socket's path
	s := &Server{t: t, bin: filepath.Dir(found[len(found)-1]), dir: dir, settings: append([]string{"listen_addresses=", "fsync=off"}, settings...)}
	s.must(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	secret := filepath.Join(dir, "password")
	s.must(os.WriteFile(secret, []byte(Password), 0o644))
	if os.Getuid() == 0 {
		nobody, err := user.Lookup("nobody")
		s.must(err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		s.as = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		s.must(os.Chown(dir, uid, gid))
	}
	if out, err := s.command(filepath.Join(s.bin, "initdb"), "-D", "data", "-U", "tester", "--pwfile", secret, "-A", "password", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	t.Cleanup(s.Stop)
	s.Resume()
	return s
}

func (s *Server) must(err error) {
	if s.t.Helper(); err != nil {
		s.t.Fatal(err)
	}
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}, &syscall.SysProcAttr{Credential: s.as}
	return cmd
}

// Stop ends the server as a crash does: with no checkpoint, and without what it had not yet written.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.leash.Close()
		_ = s.process.Wait()
		s.process = nil
	}
}

// Resume starts a stopped server again, and waits until it answers.
func (s *Server) Resume() {
	s.t.Helper()
	// The shell ends the server when its input closes, so it never outlives the tests.
	args := []string{"-c", `"$@" >>log 2>&1 </dev/null & read _; kill -QUIT $!; wait`, "sh", filepath.Join(s.bin, "postgres"), "-D", "data", "-k", s.dir}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}
	cmd := s.command("/bin/sh", args...)
	leash, err := cmd.StdinPipe()
	s.must(err)
	s.must(cmd.Start())
	s.process, s.leash = cmd, leash
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		if _, err := query(s.url("postgres"), ""); err == nil {
			return
		} else if time.Since(began) > time.Minute {
			s.t.Fatalf("PostgreSQL does not start: %v\n%s", err, s.Log())
		}
	}
}

// Log returns what the server has logged.
func (s *Server) Log() string {
	text, _ := os.ReadFile(filepath.Join(s.dir, "log"))
	return string(text)
}

// Database creates an empty database, and returns its URL.
func (s *Server) Database(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("test", s.databases.Add(1))
	Query(t, s.url("postgres"), "CREATE DATABASE "+name)
	return s.url(name)
}

func (s *Server) url(database string) string {
	return "postgres://tester:" + Password + "@/" + database + "?port=5432&host=" + url.QueryEscape(s.dir)
}

// Query runs SQL on the database at a URL, and returns the first column of the last row.
func Query(t testing.TB, url, sql string) string {
	t.Helper()
	value, err := query(url, sql)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func query(url, sql string) (value string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, sql).ReadAll()
	for _, result := range results {
		for _, row := range result.Rows {
			value = string(row[0])
		}
	}
	return value, err
}
