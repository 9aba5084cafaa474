package hostapi_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/frame"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/hostapi"
	"github.com/clawkit-go/openclaw/clawkit/client"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/provider/openai"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

const original = `{ // once: COMMENT
  gateway: { port: 1, auth: { token: 'SECRET' }, trustedProxies: ["10.0.0.1"] },
  meta: { stray: "STRAY" },
}`

type rig struct {
	state         string
	admin, reader *client.Client
	current       atomic.Pointer[config.Config]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, more ...plugin.Plugin) *rig {
	r := &rig{state: t.TempDir()}
	must(t, os.WriteFile(r.path("openclaw.json"), []byte(original), 0o600))
	h := &host.Host{Process: frame.Process{Environ: []string{"OPENCLAW_STATE_DIR=" + r.state, "OPENAI_API_KEY=k"}}}
	reload := func(ctx context.Context) error {
		cfg, err := h.LoadConfig(ctx)
		r.current.Store(cfg)
		return err
	}
	server, err := gateway.New(gateway.Options{Settings: gateway.Settings{Auth: gateway.Auth{Token: "t"}}})
	must(t, errors.Join(err, h.Plugins.Load(append(more, openai.Plugin())...), reload(t.Context())))
	hostapi.Mount(server, h, store.NewMemory(), r.current.Load, reload)
	web := httptest.NewServer(server)
	t.Cleanup(web.Close)
	dial := func(scope protocol.Scope) *client.Client {
		c, err := client.Dial(t.Context(), "ws"+strings.TrimPrefix(web.URL, "http"), client.Options{Token: "t", Scopes: protocol.Scopes{scope}})
		must(t, err)
		t.Cleanup(func() { c.Close() })
		return c
	}
	r.admin, r.reader = dial(protocol.Admin), dial(protocol.Read)
	return r
}

func (r *rig) path(name string) string { return filepath.Join(r.state, name) }

func (r *rig) file() string {
	data, _ := os.ReadFile(r.path("openclaw.json"))
	return string(data)
}

func call[P, R any](t *testing.T, c *client.Client, m protocol.Method[P, R], params P) R {
	t.Helper()
	result, err := client.Call(t.Context(), c, m, params)
	must(t, err)
	return result
}

func refused[P, R any](t *testing.T, c *client.Client, m protocol.Method[P, R], params P, want string) {
	t.Helper()
	if _, err := client.Call(t.Context(), c, m, params); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %q", m.Name, err, want)
	}
}

func TestReaderLearnsNoSecret(t *testing.T) {
	r := start(t)
	for _, text := range []string{original, `{gateway: {auth: {mode: "SECRET"}}}`, `{gateway: {SECRET: 1 2}}`} {
		must(t, os.WriteFile(r.path("openclaw.json"), []byte(text), 0o600))
		got := call(t, r.reader, protocol.ConfigGet, protocol.Empty{})
		data, _ := json.Marshal(got)
		for _, secret := range []string{"SECRET", "COMMENT", "STRAY"} {
			if strings.Contains(string(data), secret) || got.Hash != "" || got.Valid != (text == original) {
				t.Errorf("%s\ngave %s", text, data)
			}
		}
	}
	broken := call(t, r.admin, protocol.ConfigGet, protocol.Empty{})
	call(t, r.admin, protocol.ConfigSet, protocol.ConfigWriteParams{Raw: original, BaseHash: broken.Hash})
}

func TestWritesRestoreSecretsAndNeedTheHash(t *testing.T) {
	r := start(t)
	got := call(t, r.admin, protocol.ConfigGet, protocol.Empty{})
	if strings.Contains(got.Raw+string(got.Config), "SECRET") {
		t.Fatal(got.Raw)
	}
	edited := strings.Replace(got.Raw, "port: 1", "port: 2", 1)
	refused(t, r.admin, protocol.ConfigSet, protocol.ConfigWriteParams{Raw: edited}, "baseHash")
	wrote := call(t, r.admin, protocol.ConfigApply, protocol.ConfigWriteParams{Raw: edited, BaseHash: got.Hash})
	refused(t, r.admin, protocol.ConfigSet, protocol.ConfigWriteParams{Raw: edited, BaseHash: got.Hash}, "has changed")
	refused(t, r.admin, protocol.ConfigPatch, protocol.ConfigPatchParams{Raw: `{gateway: {port: 0}}`, BaseHash: wrote.Hash}, "gateway.port")

	patch := protocol.ConfigPatchParams{Raw: `{gateway: {trustedProxies: []}}`, BaseHash: wrote.Hash}
	refused(t, r.admin, protocol.ConfigPatch, patch, "replacePaths")
	patch.ReplacePaths = []string{"gateway.trustedProxies"}
	wrote = call(t, r.admin, protocol.ConfigPatch, patch)
	if want := strings.NewReplacer("port: 1", "port: 2", `"10.0.0.1"`, "").Replace(original); r.file() != want || r.current.Load().Gateway.Port != 2 || len(wrote.ChangedPaths) != 1 {
		t.Errorf("%v left %s", wrote.ChangedPaths, r.file())
	}
	if schema := call(t, r.reader, protocol.ConfigSchema, protocol.Empty{}); schema.UIHints["gateway.auth.token"] == nil {
		t.Error("no hint for the token")
	}
}

func TestAgentsAndTheirFiles(t *testing.T) {
	r := start(t)
	made := call(t, r.admin, protocol.AgentsCreate, protocol.AgentsCreateParams{Name: "Ops", Emoji: "🦞"})
	call(t, r.admin, protocol.AgentsUpdate, protocol.AgentsUpdateParams{AgentID: "ops", Model: protocol.SetTo("openai/gpt-5")})
	if first := call(t, r.reader, protocol.ModelsList, protocol.ModelsListParams{AgentID: "ops"}).Models[1]; first.ID != "gpt-5" || first.Tags[0] != "default" || !*first.Available {
		t.Errorf("%+v", first)
	}

	call(t, r.admin, protocol.AgentsFilesSet, protocol.AgentsFilesSetParams{AgentID: "ops", Name: "SOUL.md", Content: "calm"})
	if got := call(t, r.reader, protocol.AgentsFilesGet, protocol.AgentsFilesGetParams{AgentID: "ops", Name: "SOUL.md"}); got.File.Content != "calm" {
		t.Errorf("%+v", got)
	}
	must(t, os.Symlink(r.path("openclaw.json"), filepath.Join(made.Workspace, "USER.md")))
	refused(t, r.reader, protocol.AgentsFilesGet, protocol.AgentsFilesGetParams{AgentID: "ops", Name: "USER.md"}, "escapes")
	refused(t, r.admin, protocol.AgentsFilesSet, protocol.AgentsFilesSetParams{AgentID: "ops", Name: "USER.md"}, "escapes")
	refused(t, r.reader, protocol.AgentsFilesGet, protocol.AgentsFilesGetParams{AgentID: "ops", Name: "../openclaw.json"}, "is not one of")
	for _, file := range call(t, r.reader, protocol.AgentsFilesList, protocol.AgentsFilesListParams{AgentID: "ops"}).Files {
		if file.Missing != (file.Name != "SOUL.md") {
			t.Errorf("%+v", file)
		}
	}

	call(t, r.admin, protocol.AgentsCreate, protocol.AgentsCreateParams{Name: "twin", Workspace: made.Workspace})
	refused(t, r.admin, protocol.AgentsDelete, protocol.AgentsDeleteParams{AgentID: "twin", DeleteFiles: true}, "shared")
	call(t, r.admin, protocol.AgentsDelete, protocol.AgentsDeleteParams{AgentID: "twin"})
	call(t, r.admin, protocol.AgentsDelete, protocol.AgentsDeleteParams{AgentID: "ops", DeleteFiles: true})
	if kept, _ := filepath.Glob(r.path("clawkit/deleted-ops-*/workspace/SOUL.md")); len(kept) != 1 || len(r.current.Load().Agents) != 1 {
		t.Errorf("%v after %s", kept, r.file())
	}
}
