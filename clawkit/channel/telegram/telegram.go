// Package telegram is a [channel.Channel] for a Telegram bot. It polls the Bot API, so it needs
// no public address, unless it is given a [Webhook]. It reads no environment variable.
package telegram

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mymmrac/telego"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/channel/adapter"
	"github.com/clawkit-go/openclaw/clawkit/chunk"
	"github.com/clawkit-go/openclaw/clawkit/markup"
)

const (
	maxChunk   = 4000 // a little below Telegram's limit of 4096
	maxCaption = 1024
	maxUpload  = 50_000_000
)

// Channel is one bot account. It has every optional interface of package channel.
type Channel struct {
	token         string
	apiRoot       string
	options       adapter.Options
	webhook       WebhookConfig
	localRoots    []string
	noLinkPreview bool

	api  *adapter.API
	bot  func() (*telego.Bot, error)
	hook adapter.Webhook
	// Telegram's limits are averages and it tolerates bursts, so the bursts here are
	// as large as a conversation can need. Beyond them it answers 429, which delivery waits out.
	overall, groups, private adapter.Pacer

	running atomic.Pointer[receiver]
	recent  recent
	polls   sync.Map // those that are not remembered yet, by id
}

// New returns the bot with the token that @BotFather gave it. It connects to
// nothing yet, and a token or option that cannot work is reported by Run.
func New(token string, options ...Option) *Channel {
	c := &Channel{
		token:   strings.TrimSpace(token),
		apiRoot: "https://api.telegram.org",
		overall: adapter.Pacer{Overall: adapter.Rate{Burst: 30, Every: time.Second / 30}},
		groups:  adapter.Pacer{Chat: adapter.Rate{Burst: 20, Every: time.Minute / 20}},
		private: adapter.Pacer{Chat: adapter.Rate{Burst: 100, Every: time.Second}},
	}
	for _, option := range options {
		option(c)
	}
	_, secret, _ := strings.Cut(c.token, ":")
	c.api = &adapter.API{Name: "telegram", Root: c.apiRoot, Options: c.options, Secrets: []string{secret, c.webhook.Secret}, Advice: tokenAdvice, Judge: judge}
	c.bot = sync.OnceValues(c.newBot)
	c.hook.Path, c.hook.Addr, c.hook.Verify, c.hook.Handle = c.webhook.path(), c.webhook.Addr, c.verify, c.handle
	return c
}

// Info describes the account.
func (c *Channel) Info() channel.Info {
	return c.options.Describe(channel.Info{
		Channel: "telegram", Dialect: markup.TelegramHTML(), Chunk: chunk.Options{Limit: maxChunk},
		Connectionless: true, Mentions: true, Topics: true, Groups: true, Threads: true, Buttons: true, Polls: true,
		MaxFile: maxUpload, Caption: maxCaption, EditEvery: time.Second, Preview: channel.PreviewProgress,
	})
}

// Run receives messages until ctx ends. Telegram keeps each update until sink has taken it, so there is
// no offset to store. Run gives up only on a setting that cannot work, such as a bad token ([ErrToken]).
func (c *Channel) Run(ctx context.Context, sink channel.Sink) error {
	bot, err := c.bot()
	if err != nil {
		return err
	}
	r := c.newReceiver(bot, sink)
	c.running.Store(r)
	defer r.presses.Wait()
	defer c.running.CompareAndSwap(r, nil)
	c.rememberPolls(ctx)
	if c.webhook.URL != "" {
		return c.hook.Serve(ctx, sink, r.register)
	}
	return adapter.Supervise(ctx, sink, (&poller{receiver: r}).run)
}

// WebhookPath is empty unless the bot has a [Webhook] without an address of its own.
func (c *Channel) WebhookPath() string { return c.hook.WebhookPath() }

// ServeHTTP takes Telegram's calls to the [Webhook].
func (c *Channel) ServeHTTP(w http.ResponseWriter, r *http.Request) { c.hook.ServeHTTP(w, r) }
