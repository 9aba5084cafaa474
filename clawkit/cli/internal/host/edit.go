package host

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// Checked makes a change fail if a tool would then refuse its settings, which only making the tool shows.
func (h *Host) Checked(ctx context.Context, change func(*config.Editor) error) func(*config.Editor) error {
	return func(e *config.Editor) error {
		settings := h.toolSettings(e)
		if err := change(e); err != nil || h.toolSettings(e) == settings {
			return err
		}
		fault := h.toolFault(ctx, e)
		if fault == nil {
			return nil
		}
		// A config with several faults is mended one edit at a time.
		if onDisk, err := config.Open(h.ConfigOptions()); err != nil || h.toolFault(ctx, onDisk) != nil {
			return err
		}
		return fault
	}
}

// toolSettings is the text of the sections that hold any tool's settings.
func (h *Host) toolSettings(e *config.Editor) string {
	sections := map[string]json.RawMessage{"agents": nil}
	for _, toolset := range plugin.Toolsets.All(&h.Plugins) {
		for _, key := range toolset.Value.Keys {
			root, _, _ := strings.Cut(key, ".")
			sections[root] = nil
		}
	}
	for root := range sections {
		var section json.RawMessage
		_ = e.Get(root, &section) // it may be unset
		sections[root] = section
	}
	text, _ := json.Marshal(sections)
	return string(text)
}

func (h *Host) toolFault(ctx context.Context, e *config.Editor) error {
	cfg, err := e.Load(ctx)
	if err != nil {
		return nil //nolint:nilerr // the editor reports the config's own faults
	}
	scratch := &Host{Process: h.Process, Plugins: h.Plugins}
	defer scratch.Close()
	scratch.kits.begin(cfg)
	for _, agent := range cfg.Agents {
		if _, err := scratch.kitsOf(ctx, cfg, agent, store.Exec{}, store.NewMemory(), slog.New(slog.DiscardHandler)); err != nil {
			return err
		}
	}
	return nil
}
