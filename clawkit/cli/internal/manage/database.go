package manage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/movein"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/pairing"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// stateFindings checks the database, and creates none.
func (m *manager) stateFindings(ctx context.Context, cfg *config.Config) (findings []finding) {
	var db store.Store = store.NewMemory()
	file, onServer := host.DatabaseFile(cfg), cfg.Database.URL != nil
	_, missing := os.Stat(file)
	if missing == nil && !onServer {
		if err := checkIntegrity(ctx, file); err != nil {
			return []finding{{Check: "database", Severity: problem, Text: fmt.Sprintf("%s is damaged or unreadable: %v", file, err),
				Remedy: "stop the gateway, and restore the file from a backup, or move it away to start without history"}}
		}
	}
	if missing == nil || onServer {
		opened, err := host.OpenStore(ctx, cfg)
		if err != nil {
			return fromErrors("database", err)
		}
		defer opened.Close()
		db = opened
	}
	health, err := db.Health(ctx)
	owned, unknown := (&pairing.Desk{Store: db}).HasOwner(ctx)
	if err = errors.Join(err, unknown); err != nil {
		return fromErrors("database", err)
	}
	if movein.Waiting(ctx, cfg.StateDir, db) {
		findings = append(findings, finding{Check: "import", Severity: warning, Text: movein.Reminder(m.Host)})
	}
	if health.Dead > 0 {
		findings = append(findings, finding{Check: "dead-letters", Severity: warning,
			Text: fmt.Sprintf("replies that could not be delivered: %d; the last: %s", health.Dead, health.LastDead), Remedy: m.Program() + " why dead"})
	}
	if health.Parked > 0 {
		findings = append(findings, finding{Check: "parked", Severity: warning,
			Text: fmt.Sprintf("messages that were set aside after repeated crashes: %d", health.Parked), Remedy: m.Program() + " why"})
	}
	if len(cfg.Accounts) > 0 && !owned && !cfg.Gate.HasOwner() {
		findings = append(findings, finding{Check: "owner", Severity: warning, Text: "no owner is set, so nobody in chat has the owner's tools or notes",
			Remedy: m.Program() + " pairing owner <channel> <your id>"})
	}
	return findings
}

func checkIntegrity(ctx context.Context, path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro&_pragma=busy_timeout(5000)"}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return err
	}
	defer db.Close()
	var verdict string
	if err := db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return errors.New(verdict)
}
