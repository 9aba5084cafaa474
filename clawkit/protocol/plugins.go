package protocol

// Plugins.
var (
	PluginsList   = Method[Empty, PluginsListResult]{Name: "plugins.list", Scope: Read, Doc: "Lists the plugins, whether or not they are on."}
	PluginsSwitch = Method[PluginsSwitchParams, SetupResult]{Name: "plugins.switch", Scope: Admin, Doc: "Turns a plugin on or off."}
)

// PluginsSwitchParams are the params of [PluginsSwitch].
type PluginsSwitchParams struct {
	PluginID string `json:"pluginId" jsonschema:"minLength=1"`
	Switch
}

// PluginsListResult is the result of [PluginsList].
type PluginsListResult struct {
	Plugins List[Plugin] `json:"plugins"`
}

// Plugin is one plugin that the gateway has found.
type Plugin struct {
	ID          string `json:"id"`
	Name        string `json:"name,omitzero"`
	Description string `json:"description,omitzero"`
	Version     string `json:"version,omitzero"`
	Origin      string `json:"origin" jsonschema:"enum=config,enum=installed,enum=bundled,enum=workspace,enum=global"`
	Runtime     string `json:"runtime" jsonschema:"enum=compiled,enum=process,enum=typescript,enum=none"`
	Enabled     bool   `json:"enabled"`
	// Problem says why it is off, or does less than it would in OpenClaw.
	Problem string `json:"problem,omitzero"`
	// Provides lists names by their kind, such as "tool".
	Provides Map[[]string] `json:"provides"`
}
