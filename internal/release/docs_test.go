package release

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func pages(t *testing.T) map[string]string {
	texts := map[string]string{}
	for _, pattern := range []string{"../../*.md", "../../docs/*.md", "../../docs/*/*.md"} {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			text, err := os.ReadFile(name)
			must(t, err)
			texts[name] = string(text)
		}
	}
	return texts
}

// given is what the docs' Go code takes from around it.
const given = `
var (
	ctx            context.Context
	key, token     string
	bot            *clawkit.Bot
	r              *plugin.Registrar
	weather, greet func(context.Context, struct{}) (string, error)
)
`

func TestGoCodeInTheDocsCompiles(t *testing.T) {
	t.Parallel()
	source, blocks := given, 0
	for name, text := range pages(t) {
		for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(text, -1) {
			code := "//line " + filepath.Base(name) + ":1\n" + strings.ReplaceAll(block[1], "func main()", "func _()")
			if !strings.HasPrefix(block[1], "var ") {
				code = "func _() error {{\n" + code + "}\nreturn nil\n}\n"
			}
			source, blocks = source+code, blocks+1
		}
	}
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-find", "context", "strconv", "math/rand/v2", "../../clawkit/...").Output()
	if err != nil || blocks == 0 {
		t.Fatal(blocks, err)
	}
	imports := ""
	for name := range strings.FieldsSeq(string(packages)) {
		if !strings.Contains(name, "/internal/") && regexp.MustCompile(`[^\w./]`+path.Base(strings.TrimSuffix(name, "/v2"))+`\.[A-Z]`).MatchString(source) {
			imports += fmt.Sprintf("import %q\n", name)
		}
	}

	dir := t.TempDir()
	unreal, _ := filepath.Abs("snippets/snippets.go")
	overlay, _ := json.Marshal(map[string]any{"Replace": map[string]string{unreal: filepath.Join(dir, "snippets.go")}})
	for name, text := range map[string]string{"snippets.go": "package snippets\n" + imports + source, "overlay.json": string(overlay)} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	out, _ := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-e", "-overlay", filepath.Join(dir, "overlay.json"), "./snippets").CombinedOutput()
	for line := range strings.Lines(string(out)) {
		if !strings.HasPrefix(line, "#") && !strings.Contains(line, "and not used") { // a fragment leaves its results to the reader
			t.Error(line)
		}
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	t.Parallel()
	texts := pages(t)
	code, link, notInAnchor := regexp.MustCompile("(?s)```.*?```"), regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`[^\w -]`)
	hasHeading := func(text, anchor string) bool {
		for line := range strings.Lines(text) {
			if heading := strings.TrimSpace(notInAnchor.ReplaceAllString(line, "")); line[0] == '#' && strings.ReplaceAll(strings.ToLower(heading), " ", "-") == anchor {
				return true
			}
		}
		return anchor == ""
	}
	for name, text := range texts {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			target := name
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(name), match[1])
			}
			if _, err := os.Stat(target); err != nil || !hasHeading(texts[target], match[2]) {
				t.Errorf("%s: %s", name, match[0])
			}
		}
	}
}
