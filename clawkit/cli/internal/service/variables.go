package service

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// networkVariables are read from the process alone, so .env cannot hold them.
const networkVariables = "HTTPS_PROXY HTTP_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR"

func holdsLogin(entry string) bool {
	return strings.Contains(entry, "_PROXY=") && strings.Contains(entry, "@")
}

// carryVariables saves the variables of this shell that the config depends on in the state's private .env, as a
// service has none of them and its definition is no place for secrets. It then checks that the service could start.
func (c *controller) carryVariables(ctx context.Context) error {
	cfg, err := c.LoadConfig(ctx)
	if err != nil {
		return err
	}
	if names := c.needed(ctx, cfg); len(names) > 0 {
		result, err := config.Edit(ctx, c.ConfigOptions(), func(e *config.Editor) error {
			for _, name := range names {
				if err := e.SetVariable(name, c.getenv(name)); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		if len(result.Files) > 0 {
			c.Printf("Saved %s from this shell in %s, for the service.\n", strings.Join(names, ", "), cfg.Dotenv())
		}
	}
	if slices.ContainsFunc(c.variables(networkVariables), holdsLogin) {
		fmt.Fprintln(c.Stderr, "Warning: this shell's proxy has a login in it, so the service does not get it; set it in the service manager's own environment")
	}
	asService := &host.Host{Plugins: c.Plugins, Profile: c.profile, Dev: c.Dev}
	defer asService.Close()
	asService.Environ = append(c.variables("HOME USERPROFILE"), c.env...)
	if cfg, err = asService.LoadConfig(ctx); err == nil {
		err = cfg.Gateway.Err
	}
	if err == nil {
		_, err = asService.ReadyBot(ctx, cfg, store.NewMemory(), slog.New(slog.DiscardHandler), true)
	}
	if err != nil {
		return fmt.Errorf("the service could not start: %w", err)
	}
	return nil
}

// needed lists the variables that the config's files name, those that its tools read, and those of keys and addresses whose value it uses.
func (c *controller) needed(ctx context.Context, cfg *config.Config) (names []string) {
	var written, used strings.Builder
	for _, file := range cfg.Files {
		if text, err := os.ReadFile(file); err == nil && !strings.HasSuffix(file, ".env") {
			written.Write(text)
		}
	}
	fmt.Fprintln(&used, cfg.Gateway.Auth.Token, cfg.Gateway.Auth.Password)
	for _, account := range cfg.Accounts {
		used.Write(account.Config.Settings)
	}
	ofTools := map[string]string{}
	for _, agent := range cfg.Agents {
		for _, toolset := range agent.Toolsets {
			maps.Copy(ofTools, cfg.ToolConfig(ctx, agent, toolset).Variables)
		}
		found, _ := cfg.DefaultModel(agent)
		for _, ref := range append([]string{cmp.Or(agent.Model, found, "ollama/any"), agent.CheapModel, agent.SummaryModel}, agent.Fallbacks...) {
			_, settings, _ := cfg.Model(ctx, ref)
			fmt.Fprintln(&used, settings.BaseURL)
			credentials, _ := cfg.Credentials(ctx, agent, ref)
			for _, credential := range credentials {
				fmt.Fprintln(&used, credential.Key)
			}
		}
	}
	keyOrAddress := regexp.MustCompile(`_(KEYS?(_\d+)?|TOKEN|BEDROCK|PASSWORD|HOST|URL|ENDPOINT)$`)
	for _, entry := range c.Environ {
		name, value, _ := strings.Cut(entry, "=")
		first, _, _ := strings.Cut(strings.TrimRight(value, "/"), ",")
		named := strings.Contains(written.String(), "${"+name+"}") || regexp.MustCompile(`id["']?\s*:\s*["']`+regexp.QuoteMeta(name)+`["']`).MatchString(written.String())
		given := name == "HOME" || slices.Contains(c.env, entry)
		if first != "" && !given && !slices.Contains(names, name) && (named || ofTools[name] != "" || keyOrAddress.MatchString(name) && strings.Contains(used.String(), first)) {
			names = append(names, name)
		}
	}
	return names
}
