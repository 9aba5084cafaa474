package release

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/clawkit-go/openclaw"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off"), &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &complaints)
	}
	return string(out)
}

// outsider builds a program in a module of its own, and returns which of our packages and which other modules it links.
func outsider(t *testing.T, source string) (packages, modules []string) {
	root, err := filepath.Abs("../..")
	must(t, err)
	sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
	must(t, err)
	dir := t.TempDir()
	for name, text := range map[string]string{"main.go": source, "go.sum": string(sums),
		"go.mod": fmt.Sprintf("module outsider\ngo 1.26.0\nrequire %s v0.0.0\nreplace %[1]s => %q\n", module, root)} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	run(t, dir, "go", "build", "-mod=mod", "-o", "program")
	for path := range strings.FieldsSeq(run(t, dir, "go", "list", "-deps")) {
		if name, ours := strings.CutPrefix(path, module+"/"); ours {
			packages = append(packages, name)
		}
	}
	info, err := buildinfo.ReadFile(filepath.Join(dir, "program"))
	must(t, err)
	for _, dep := range info.Deps {
		if dep.Path != module {
			modules = append(modules, dep.Path)
		}
	}
	return packages, modules
}

func TestProgramThatOnlyChunksLinksNothingElse(t *testing.T) {
	packages, modules := outsider(t, `package main
import "`+module+`/clawkit/chunk"
func main() { _ = chunk.Split }`)
	only(t, packages, "clawkit/chunk", "internal/")
	only(t, modules, "github.com/rivo/uniseg", "github.com/yuin/goldmark")
}

func TestBotLinksOnlyItsOwnProviderAndChannel(t *testing.T) {
	source, err := os.ReadFile("../../examples/telegram/main.go")
	must(t, err)
	packages, modules := outsider(t, string(source))
	edges := slices.DeleteFunc(packages, func(name string) bool { // leaves out the core, which the layers' test holds
		inner, public := strings.CutPrefix(name, "clawkit/")
		return !public || !strings.Contains(inner, "/") && !slices.Contains(strings.Fields("cli client config gateway node sandbox skill memory schedule canvas workspace oauth"), inner)
	})
	only(t, edges, "clawkit/channel/telegram", "clawkit/channel/adapter", "clawkit/provider/openai", "clawkit/provider/internal/", "clawkit/media/picture")
	only(t, modules, strings.Fields(`golang.org/x/ github.com/rivo/uniseg github.com/yuin/goldmark
		github.com/invopop/jsonschema github.com/santhosh-tekuri/jsonschema github.com/bahlo/ github.com/buger/ github.com/pb33f/ go.yaml.in/
		code.dny.dev/ssrf github.com/coder/websocket github.com/golang-jwt/
		github.com/mymmrac/telego github.com/valyala/ github.com/andybalholm/brotli github.com/klauspost/compress github.com/grbit/go-json
		github.com/openai/openai-go github.com/tidwall/ github.com/disintegration/imaging`)...)
}

// only checks that something is linked, and that each name begins with one of those allowed.
func only(t *testing.T, linked []string, allowed ...string) {
	t.Helper()
	if len(linked) == 0 {
		t.Error("nothing is linked")
	}
	for _, name := range linked {
		if !slices.ContainsFunc(allowed, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			t.Errorf("%s is linked", name)
		}
	}
}
