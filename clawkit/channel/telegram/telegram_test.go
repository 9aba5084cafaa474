package telegram_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"sync/atomic"
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/channel/channeltest"
	"github.com/clawkit-go/openclaw/clawkit/channel/telegram"
	"github.com/clawkit-go/openclaw/clawkit/channel/telegram/telegramtest"
	"github.com/clawkit-go/openclaw/clawkit/chunk"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
)

const (
	ann  = 42
	team = int64(-1001234567890)
)

type object = telegramtest.Object

func inMemory() (*telegramtest.Server, *telegram.Channel) {
	server := telegramtest.NewInMemory()
	return server, through(server.Client())
}

func through(client *http.Client) *telegram.Channel {
	return telegram.New(telegramtest.Token, telegram.APIRoot("http://telegram.invalid"),
		telegram.HTTPClient(client), telegram.Logger(slog.New(slog.DiscardHandler)))
}

func onLoopback(t testing.TB) (*telegramtest.Server, *telegram.Channel) {
	server := telegramtest.NewServer()
	t.Cleanup(server.Close)
	return server, telegram.New(telegramtest.Token, telegram.APIRoot(server.URL+"/"))
}

func refuseAll(server *telegramtest.Server, refusal telegramtest.Refusal) {
	server.Refuse(func(telegramtest.Request) *telegramtest.Refusal { return &refusal })
}

func TestConforms(t *testing.T) {
	for name, hooked := range map[string]bool{"polling": false, "webhook": true} {
		t.Run(name, func(t *testing.T) {
			channeltest.Conform(t, func(t *testing.T) channeltest.App {
				server, _ := onLoopback(t)
				app := server.App()
				app.New = func(base string) channel.Channel {
					var hook telegram.WebhookConfig
					if hooked {
						hook = telegram.WebhookConfig{URL: base + "/hook", Secret: "s3cret-word"}
					}
					return telegram.New(telegramtest.Token, telegram.APIRoot(server.URL), telegram.Webhook(hook))
				}
				return app
			})
		})
	}
}

func registered(t *testing.T) plugin.Channel {
	var registry plugin.Registry
	if err := registry.Load(telegram.Plugin()); err != nil {
		t.Fatal(err)
	}
	entry, _ := plugin.Channels.Get(&registry, "telegram")
	return entry
}

func TestConfigReachesTheAccount(t *testing.T) {
	server, _ := onLoopback(t)
	var proxied atomic.Bool
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) { proxied.Store(true) }})
	defer proxy.Close()
	bot, err := registered(t).New(plugin.ChannelConfig{
		Account:      "work",
		Settings:     []byte(`{"botToken":"` + telegramtest.Token + `\r\n","apiRoot":"` + server.URL + `","proxy":"` + proxy.URL + `"}`),
		Chunk:        chunk.Setting{Limit: new(100), Mode: chunk.Newline},
		AccountChunk: chunk.Setting{Limit: new(9000)},
	})
	if err != nil {
		t.Fatal(err)
	}
	if info := bot.Info(); info.Account != "work" || info.Chunk != (chunk.Options{Limit: 4000, Mode: chunk.Newline}) {
		t.Errorf("got %+v", info)
	}
	if _, err := bot.Send(t.Context(), to(ann, "hi")); err != nil || !proxied.Load() {
		t.Errorf("Send returned %v; through the proxy: %v", err, proxied.Load())
	}
}

func TestAllowlistTakesNoUserNames(t *testing.T) {
	for entry, want := range map[string]string{"42": "42", " TG:42 ": "42", "telegram:-1001": "-1001", "@ann": "", "ann": "", "tg:": ""} {
		if got, err := registered(t).SenderID(entry); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q and %v, want %q", entry, got, err, want)
		}
	}
}

func BenchmarkReceiveAndReply(b *testing.B) {
	server, bot := onLoopback(b)
	sink := channeltest.Listen(b, bot, nil)
	b.Run("receive", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			server.Push(telegramtest.Direct(ann, "hello"))
			sink.Next()
		}
	})
	b.Run("new account and first send", func(b *testing.B) { // further sends would time the pacing
		for b.Loop() {
			if _, err := through(server.Client()).Send(b.Context(), to(ann, "hello")); err != nil {
				b.Fatal(err)
			}
		}
	})
}
