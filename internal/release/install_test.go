//go:build unix

package release

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	mainArchive = "openclaw_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"
	gplArchive  = "openclaw-whatsapp_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"
	checksums   = "checksums.txt"
)

func fakeRelease(t *testing.T) fstest.MapFS {
	release := fstest.MapFS{checksums: {}}
	for name, programs := range map[string][]string{mainArchive: {"openclaw", "clawctl", "openclaw-matrix", "README.md"}, gplArchive: {"openclaw-whatsapp"}} {
		files := fstest.MapFS{}
		for _, program := range programs {
			files[program] = &fstest.MapFile{Mode: 0o755, Data: []byte("#!/bin/sh\necho new\n")}
		}
		var data bytes.Buffer
		zipped := gzip.NewWriter(&data)
		archive := tar.NewWriter(zipped)
		must(t, errors.Join(archive.AddFS(files), archive.Close(), zipped.Close()))
		release[name] = &fstest.MapFile{Data: data.Bytes()}
		release[checksums].Data = fmt.Appendf(release[checksums].Data, "%x  %s\n", sha256.Sum256(data.Bytes()), name)
	}
	return release
}

func TestInstallScriptInstallsAllOrNothing(t *testing.T) {
	const all = "clawctl openclaw openclaw-matrix openclaw-whatsapp"
	for name, c := range map[string]struct {
		spoil       func(fstest.MapFS)
		scheme      string
		says, files string
	}{
		"sound": {func(fstest.MapFS) {}, "http", "Installed new", all},
		"CRLF": {func(r fstest.MapFS) {
			r[checksums].Data = bytes.ReplaceAll(r[checksums].Data, []byte("\n"), []byte("\r\n"))
		}, "http", "Installed new", all},
		"changed":                 {func(r fstest.MapFS) { r[mainArchive].Data[4]++ }, "http", "does not match", "openclaw"}, // its date, so it would unpack
		"the second is cut short": {func(r fstest.MapFS) { r[gplArchive].Data = r[gplArchive].Data[:50] }, "http", "does not match", "openclaw"},
		"unlisted":                {func(r fstest.MapFS) { r[checksums].Data = []byte("<html>Sign in</html>") }, "http", "does not list", "openclaw"},
		"no checksums":            {func(r fstest.MapFS) { delete(r, checksums) }, "http", "cannot get", "openclaw"},
		"not https":               {func(fstest.MapFS) {}, "ftp", "not an https address", "openclaw"},
	} {
		t.Run(name, func(t *testing.T) {
			release, home := fakeRelease(t), filepath.Join(t.TempDir(), "a home")
			c.spoil(release)
			server := httptest.NewServer(http.FileServerFS(release))
			defer server.Close()
			bin := filepath.Join(home, ".local", "bin")
			must(t, errors.Join(os.MkdirAll(bin, 0o700), os.WriteFile(filepath.Join(bin, "openclaw"), []byte("#!/bin/sh\necho old\n"), 0o700)))

			script := exec.CommandContext(t.Context(), "sh", "../../install.sh", "--whatsapp", strings.Replace(server.URL, "http", c.scheme, 1)+"/")
			script.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
			out, err := script.CombinedOutput()
			if (err == nil) != (c.files == all) || !strings.Contains(string(out), c.says) {
				t.Errorf("%v: %s", err, out)
			}
			files, version := strings.Fields(run(t, bin, "ls", "-A")), run(t, bin, "./openclaw")
			if strings.Join(files, " ") != c.files || (version == "new\n") != (c.files == all) {
				t.Errorf("the folder holds %v, of version %q", files, version)
			}
		})
	}
}

func TestOnlyTheWhatsAppPluginIsUnderTheGPL(t *testing.T) {
	for programs, want := range map[string]bool{"openclaw clawctl openclaw-matrix": false, "openclaw-whatsapp": true} {
		file := filepath.Join(t.TempDir(), "notices")
		run(t, "../..", "sh", append([]string{"internal/release/notices.sh", file}, strings.Fields(programs)...)...)
		text, err := os.ReadFile(file)
		must(t, err)
		if got := bytes.Contains(text, []byte("GENERAL PUBLIC LICENSE")); got != want || !bytes.Contains(text, []byte("The clawkit authors")) {
			t.Errorf("the GPL is among the licences of %s: %v", programs, got)
		}
	}
}
