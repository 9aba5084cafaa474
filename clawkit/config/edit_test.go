package config_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/clawkit-go/openclaw/clawkit/config"
)

type change = func(*config.Editor) error

func set(path, value string) change {
	return func(e *config.Editor) error { return e.Set(path, config.JSON5(value)) }
}

func unset(path string) change { return func(e *config.Editor) error { return e.Unset(path) } }

func statePath(opts config.Options, name string) string {
	return filepath.Join(opts.Home, ".openclaw", name)
}

func onDisk(opts config.Options, name string) string {
	data, _ := os.ReadFile(statePath(opts, name))
	return string(data)
}

func edit(t testing.TB, opts config.Options, c change) config.Result {
	t.Helper()
	result, err := config.Edit(t.Context(), opts, c)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestEditChangesOnlyThatValue(t *testing.T) {
	for _, c := range []struct {
		before string
		change change
		after  string
	}{
		{"{a: 1, /* x */ b: 'old'} // y", set("b", `"it's"`), `{a: 1, /* x */ b: 'it\'s'} // y`},
		{"{\n\ta: 1 // one\n}", set("b.c", "2"), "{\n\ta: 1, // one\n\tb: {\n\t\tc: 2\n\t}\n}"},
		{"{\r\n  a: 1,\r\n}\r\n", set(`["b.c"]`, "[1]"), "{\r\n  a: 1,\r\n  \"b.c\": [1],\r\n}\r\n"},
		{`{"a": {"b": 1}}`, set("a.c", "{d: 'x'}"), `{"a": {"b": 1, "c": { "d": "x" }}}`},
		{"{ // none\n}", set("a", "1"), "{ // none\n  \"a\": 1\n}"},
		{"{\n  \"a\": 1,\n  \"b\": 2\n}", unset("b"), "{\n  \"a\": 1\n}"},
		{"{ a: 1, b: 2, c: 3, a: 4 }", unset("a"), "{ b: 2, c: 3 }"},
		{"{a: [\n 1, // Ann\n 2,\n 3, // Cy\n]}", set("a", "[0, 1, 3]"), "{a: [\n 0,\n 1, // Ann\n 3, // Cy\n]}"},
		{"{a: {x: 0x10, y: '${Y}'}}", set("a", `{y: "${Y}", x: 16, z: 940000000000000123}`), "{a: {x: 0x10, y: '${Y}', z: 940000000000000123}}"},
		{"{a: [1]}", func(e *config.Editor) error { return e.Append("a", "x") }, `{a: [1, "x"]}`},
		{"{a: {b: 1, c: 2}}", func(e *config.Editor) error { return e.Patch("", config.JSON5("{a: {b: null, d: 3}}")) }, `{a: {c: 2, d: 3}}`},
		{"{agents: {defaults: {model: 'a/b'}}}", set("agents.defaults.model.fallbacks[0]", `"c/d"`), `{agents: {defaults: {model: { primary: 'a/b', fallbacks: ['c/d'] }}}}`},
	} {
		opts := world(t, files{"openclaw.json": c.before})
		if edit(t, opts, c.change); onDisk(opts, "openclaw.json") != c.after {
			t.Errorf("%q\n got %q\nwant %q", c.before, onDisk(opts, "openclaw.json"), c.after)
		}
	}
}

func TestEditKeepsTheEncoding(t *testing.T) {
	for _, encode := range []func(string) (string, error){
		unicode.UTF8BOM.NewEncoder().String,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String,
	} {
		before, _ := encode("// é🦞\r\n{gateway: {port: 1}}")
		after, _ := encode("// é🦞\r\n{gateway: {port: 22}}")
		opts := world(t, files{"openclaw.json": before})
		edit(t, opts, set("gateway.port", "22"))
		expect(t, "true true", onDisk(opts, "openclaw.json") == after, onDisk(opts, "openclaw.json.bak") == before)
	}
}

func TestEditFollowsIncludes(t *testing.T) {
	opts := world(t, files{
		"openclaw.json": `{$include: "base.json5", x: {list: [3], both: 2}, gateway: {$include: "g.json5"}, p: {$include: "twice"}, q: {$include: "twice"}}`,
		"base.json5":    `{x: {list: [1, 2], both: 1, low: 1}}`, "g.json5": `{port: 1}`, "twice": `{a: 1}`,
	})
	result := edit(t, opts, func(e *config.Editor) error {
		return errors.Join(e.Set("gateway.port", 2), e.Set("gateway.mode", "local"), e.Set("x.low", 5), e.Unset("x.both"), e.Unset("x.list[0]"), e.Append("x.list", 4))
	})
	expect(t, `{port: 2, mode: "local"} {x: {list: [2], low: 5}} 3`, onDisk(opts, "g.json5"), onDisk(opts, "base.json5"), len(result.Files))
	mentions(t, onDisk(opts, "openclaw.json"), `{$include: "base.json5", x: {list: [3, 4]}, gateway: {$include: "g.json5"}`)
	_, err := config.Edit(t.Context(), opts, set("p.a", "2"))
	mentions(t, err, "included more than once")
}

func TestEditKeepsLinksAndModesAndFiveBackups(t *testing.T) {
	opts := world(t, nil)
	edit(t, opts, set("gateway.port", "1"))
	name, target := statePath(opts, "openclaw.json"), filepath.Join(opts.Home, "dotfile")
	created, _ := os.Stat(name)
	expect(t, "-rw------- {\n  \"gateway\": {\n    \"port\": 1\n  }\n}", created.Mode(), onDisk(opts, "openclaw.json"))

	if err := errors.Join(os.Rename(name, target), os.Symlink("../dotfile", name), os.Chmod(target, 0o640)); err != nil {
		t.Fatal(err)
	}
	for port := 2; port <= 8; port++ {
		edit(t, opts, set("gateway.port", fmt.Sprint(port)))
	}
	link, _ := os.Readlink(name)
	kept, _ := os.Stat(target)
	backups, _ := filepath.Glob(name + ".bak*")
	expect(t, "../dotfile -rw-r----- 5", link, kept.Mode(), len(backups))
	mentions(t, onDisk(opts, "openclaw.json.bak")+onDisk(opts, "openclaw.json.bak.4"), ": 7", ": 3")
}

func TestRefusedEditWritesNothing(t *testing.T) {
	const before = `{gateway: {port: 1, bind: "moon"}, list: [1]}`
	opts := world(t, files{"openclaw.json": before})
	for want, c := range map[string]change{
		"not a port":          set("gateway.port", "70000"),
		`did you mean "port"`: set("gateway.prot", "2"),
		"plain value":         set("gateway.port.x", "2"),
		"list of 1":           set("list[5]", "2"),
		"not a path":          set("a..b", "2"),
		"$include":            set("a", `{$include: "x"}`),
		"no secret here":      set("gateway.auth.token", `"`+config.Redacted+`"`),
		"an object":           set("", "[]"),
	} {
		_, err := config.Edit(t.Context(), opts, func(e *config.Editor) error { return errors.Join(e.Set("fine", 1), c(e)) })
		mentions(t, err, want)
	}
	result, err := config.Preview(t.Context(), opts, set("gateway.port", "2"))
	expect(t, before+" [gateway.port] <nil>", onDisk(opts, "openclaw.json"), result.Keys, err)

	edit(t, opts, set("gateway.mode", `"local"`)) // the old fault does not stand in the way
	edit(t, opts, set("gateway.bind", `"lan"`))
	loadWorld(t, opts)
}

func TestNoConcurrentEditIsLost(t *testing.T) {
	opts := world(t, files{"openclaw.json": "{}"})
	var wg sync.WaitGroup
	for i := range 12 {
		wg.Go(func() {
			if _, err := config.Edit(t.Context(), opts, func(e *config.Editor) error { return e.Append("list", i) }); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	var got struct{ List []int }
	expect(t, "<nil>", json.Unmarshal([]byte(onDisk(opts, "openclaw.json")), &got))
	expect(t, "12", len(got.List))

	_, err := config.Edit(t.Context(), opts, func(e *config.Editor) error {
		return errors.Join(os.WriteFile(e.File, []byte("{byHand: 1}"), 0o600), e.Set("a", 1))
	})
	expect(t, "true {byHand: 1}", errors.Is(err, config.ErrChanged), onDisk(opts, "openclaw.json"))
}

func TestMasksHideSecretsAndNeverReachTheDisk(t *testing.T) {
	const before = `{ // note
  gateway: {auth: {token: 'SECRET1'}, remote: {url: "wss://u:SECRET2@h", password: "${PASS}"}},
  env: {vars: {ANY: "SECRET3"}}, hooks: {list: [{id: "a", secret: "SECRET4"}, {id: "b", secret: "SECRET5"}]},
  meta: {misplaced: "STRAY"}, agents: {defaults: {compaction: {keepRecentTokens: 5}}},
}`
	opts := world(t, files{"openclaw.json": before}, "PASS=SECRET6")
	e, _ := config.Open(opts)
	text, _ := e.MaskedText()
	parsed, _ := e.Masked("")
	public := string(e.Public())
	expect(t, "false false", strings.Contains(text+string(parsed)+public, "SECRET"), strings.Contains(public, "STRAY"))
	mentions(t, string(parsed), "${PASS}", `"keepRecentTokens": 5`)

	for _, masked := range []string{text, string(parsed)} {
		expect(t, "[]", edit(t, opts, func(e *config.Editor) error { return e.SetText(masked) }).Files)
	}
	edit(t, opts, set("hooks.list", `[{id: "b", secret: "`+config.Redacted+`"}]`))
	mentions(t, onDisk(opts, "openclaw.json"), `[{id: "b", secret: "SECRET5"}]`)
	_, err := config.Edit(t.Context(), opts, func(e *config.Editor) error { return e.SetText(text) })
	mentions(t, err, "hooks.list.0.secret", "no secret here")
}

func TestSecretDoesNotMoveToTheEntryThatTakesItsPlace(t *testing.T) {
	opts := world(t, files{"openclaw.json": `{meta: {list: [{host: "a", secret: "SECRET1"}, {host: "b", secret: "SECRET2"}]}}`})
	list := func(first, second string) func(*config.Editor) error {
		return set("meta.list", fmt.Sprintf(`[{host: %q, secret: %q}, {host: %q, secret: %[2]q}]`, first, config.Redacted, second))
	}
	_, err := config.Edit(t.Context(), opts, list("b2", "a"))
	mentions(t, err, "meta.list.0.secret", "no secret here")
	edit(t, opts, list("a", "b2"))
	mentions(t, onDisk(opts, "openclaw.json"), `{host: "b2", secret: "SECRET2"}`)
}

func TestSetVariableKeepsOtherLines(t *testing.T) {
	opts := world(t, files{".env": "# keys\r\nexport A=1\r\nB=2\r\nA=3\r\nC=4"})
	edit(t, opts, func(e *config.Editor) error {
		return errors.Join(e.SetVariable("A", "x#y"), e.SetVariable("B", ""), e.SetVariable("D", "it's\nE=1"))
	})
	expect(t, "# keys\r\nexport A='x#y'\r\nC=4\r\nD=\"it's\nE=1\"", onDisk(opts, ".env"))
}
