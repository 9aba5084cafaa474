package config

import (
	"path/filepath"
	"slices"

	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
)

// HomeDir is what "~" stands for in a config. It is empty if there is no home.
func (o Options) HomeDir() string { return newEnvironment(o).home }

// KeyFiles lists the keys and logins that are not among Files: auth profiles, the gateway's
// certificate, and the files and folders that accounts name. Not all exist.
func (c *Config) KeyFiles() []string {
	files := append([]string{c.Gateway.CertFile, c.Gateway.KeyFile, filepath.Join(c.loader.agentDir(sessionkey.DefaultAgent), profilesFile)}, c.loader.keyFiles...)
	for _, agent := range c.Agents {
		if agent.dir != "" {
			files = append(files, filepath.Join(agent.dir, profilesFile))
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(name string) bool { return name == "" })
}
