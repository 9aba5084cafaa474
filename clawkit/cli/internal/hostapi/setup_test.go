package hostapi_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/channel/adapter"
	"github.com/clawkit-go/openclaw/clawkit/channel/channeltest"
	"github.com/clawkit-go/openclaw/clawkit/client"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

type unlinked struct{ channel.Channel }

func (unlinked) Probe(context.Context) (string, error) { return "", errors.New("not linked") }

// The Control UI cancels a login by connecting anew.
func TestALoginEndsWithItsConnection(t *testing.T) {
	ended := make(chan struct{})
	r := start(t, adapter.Plugin(plugin.Manifest{ID: "app"}, plugin.Channel{
		New: func(plugin.ChannelConfig) (channel.Channel, error) { return unlinked{channeltest.New("app")}, nil },
		Login: func(ctx context.Context, _ plugin.ChannelConfig, person plugin.Terminal) error {
			defer close(ended)
			person.ShowQR("code")
			<-ctx.Done()
			return ctx.Err()
		},
	}))
	steps := client.Subscribe(t.Context(), r.admin, protocol.ChannelLogin)
	go func() {
		<-steps
		r.admin.Close()
	}()
	_, err := client.Call(t.Context(), r.admin, protocol.ChannelsAdd, protocol.ChannelsAddParams{AccountRef: protocol.AccountRef{Channel: "app"}})
	if _, refused := errors.AsType[*protocol.Error](err); refused || err == nil {
		t.Fatalf("got %v, want a lost connection", err)
	}
	if <-ended; r.file() != original {
		t.Errorf("the config is now %s", r.file())
	}
}

func TestStatusTellsOfAnImportThatWaits(t *testing.T) {
	r := start(t)
	before := call(t, r.reader, protocol.SetupStatus, protocol.Empty{}).Import
	sessions := r.path("agents/main/sessions/sessions.json")
	must(t, errors.Join(os.MkdirAll(filepath.Dir(sessions), 0o700), os.WriteFile(sessions, []byte("{}"), 0o600)))
	if after := call(t, r.reader, protocol.SetupStatus, protocol.Empty{}).Import; before != "" || !strings.Contains(after, "import") {
		t.Errorf("got %q, then %q", before, after)
	}
}
