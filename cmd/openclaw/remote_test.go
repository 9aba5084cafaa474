//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/clawkit-go/openclaw/clawkit/channel/telegram/telegramtest"
	"github.com/clawkit-go/openclaw/clawkit/cli/remote"
	"github.com/clawkit-go/openclaw/clawkit/provider/openai/openaitest"
)

// operator is a home whose gateway is driven by the remote commands.
type operator struct {
	*home
	address string
}

func newOperator(t *testing.T, script func(openaitest.Request) openaitest.Reply) operator {
	h := newHome(t, script)
	h.configure("allowFrom: [7]", "")
	return operator{h, fmt.Sprint("127.0.0.1:", h.port)}
}

// ctl runs clawctl in this process.
func (o operator) ctl(environ []string, args, stdin string) (output string, code int) {
	var out strings.Builder
	code = remote.Run(o.ctx, remote.Process{Args: strings.Fields(args), Environ: environ, Stdin: strings.NewReader(stdin), Stdout: &out, Stderr: &out})
	return out.String(), code
}

func (o operator) expectAs(environ []string, args string, code int, texts ...string) string {
	o.Helper()
	out, got := o.ctl(environ, args, "")
	if o.Logf("$ clawctl %s\n%s", args, out); got != code {
		o.Errorf("clawctl %s: exit code %d, want %d", args, got, code)
	}
	o.holds(out, texts...)
	return out
}

func (o operator) expect(args string, code int, texts ...string) string {
	o.Helper()
	return o.expectAs(o.env, args, code, texts...)
}

// until repeats a command until its output has text.
func (o operator) until(args, text string) {
	o.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		if out, _ := o.ctl(o.env, args, ""); strings.Contains(out, text) {
			return
		} else if time.Now().After(deadline) {
			o.Fatalf("clawctl %s never said %q:\n%s", args, text, out)
		}
	}
}

func (o operator) up() *gateway {
	g := o.gateway()
	o.until("health", "connected")
	return g
}

func (o operator) token() string {
	token, err := os.ReadFile(o.path("clawkit/gateway.token"))
	o.must(err)
	return strings.TrimSpace(string(token))
}

func TestRemoteCommandsAsANewUser(t *testing.T) {
	o := newOperator(t, echo)
	o.expect("status", 69, "not running", "openclaw gateway")
	o.expect("why", 69, "no message is answered")
	o.expect("health --json", 69, `"ok": false`)
	o.up()
	o.expect("why", 0, "privacy mode", "before the gateway started")
	o.expect("agent -m hello", 0, "re:hello")
	o.expect("agent -m hello --model fake/two --session-key work --thinking LOW --json", 0, `"text": "re:hello"`, "agent:main:work", `"model": "two"`)
	o.expect("agent -m hello --agent nobody", 1, "main")
	o.expect("agent", 2, "no message")
	o.expect("agent -m report --deliver --to 7", 0, "re:report")
	o.next("re:report")
	o.expect("message send -t 7 -m **hi**", 0, "telegram:7")
	o.next("hi")
	o.run("agent", "\ufefffrom\r\nstdin\r\n", 0, "re:stdin")
	if out := o.run("", "plain\n/status\n", 0, "re:plain", "fake/one"); strings.ContainsAny(out, "*`") {
		t.Errorf("raw Markdown in %q", out)
	}
	o.run("agent --local -m x", "", 1, "drop --local")

	o.ask(7, "lunch\x1b[31m", "re:lunch")
	o.telegram.Push(telegramtest.Direct(8, "stranger"))
	o.until("why telegram:8", "allowFrom")
	o.until("why lunch", "delivery")
	if out := o.expect("why lunch", 0, "gate", "route", "model") + o.expect("sessions history", 0, "re:hello"); strings.Contains(out, "\x1b") {
		t.Errorf("an escape in %q", out)
	}
	o.expect("status --all --deep", 0, "fake/one", "probe ok", "main (default)", "agent:main:work")
	o.expect("channels status --probe", 0, "telegram/default")
	o.expect("sessions", 0, "agent:main:main")
	o.expect("__complete sessions delete agent:", 0, "agent:main:work")
	o.expect("sessions compact work", 0, "agent:main:work")
	o.expect("sessions reset work", 0, "afresh")
	o.expect("sessions delete work", 0, "Deleted")
	o.expect("sessions delete work", 1, "no session")
	o.expect("logs", 0, "INFO")
	o.expect("gateway probe", 0, "operator.admin")
	o.expect(`gateway call agent --expect-final --params {"message":"raw","idempotencyKey":"k"}`, 0, "re:raw")
	o.expect("gateway call nothing", 1, "unknown method")
	o.expect("gateway call health --params [", 2, "JSON object")
	o.expect("config get channels.telegram.allowFrom[0]", 0, "7")
	o.expect("config get channels.telegram.botToken", 0, "REDACTED")
	o.expect("agents list", 0, "main")
	o.expect("models list", 0, "fake/two")
	if out := o.expect("dashboard --no-open", 0, "http://"+o.address+"/#/sign-in?token="); strings.Contains(out, o.token()) {
		t.Error("the token is shown")
	}
	for _, args := range []string{"status", "gateway health", "sessions list", "devices list", "why", "why dead", "channels status"} {
		if out := o.run(args+" --json", "", 0); !json.Valid([]byte(out)) {
			t.Errorf("%s --json printed %s", args, out)
		}
	}
}

func TestDeadLettersAreListedAndRetried(t *testing.T) {
	o := newOperator(t, echo)
	var blocked atomic.Bool
	blocked.Store(true)
	o.telegram.Refuse(func(r telegramtest.Request) *telegramtest.Refusal {
		if r.Method == "sendMessage" && blocked.Load() {
			return &telegramtest.Refusal{Code: 403, Description: "Forbidden: bot was blocked by the user"}
		}
		return nil
	})
	o.run("agent --local -m early --deliver --to 7", "", 1, "not delivered", "blocked")
	o.up()
	o.expect("message send -t 7 -m late", 1, "blocked")
	o.until("why dead list", "late")
	o.expect("why dead", 0, "re:early", "blocked")
	o.expect("status", 0, "Dead letters")
	o.expect("why retry", 2, "--all")
	blocked.Store(false)
	o.expect("why retry --all", 0, "2")
	o.next("re:early")
	o.next("late")
}

func TestLocalAgentDeliversInTheAppsMarkupAndTakesNoMessage(t *testing.T) {
	o := newOperator(t, func(openaitest.Request) openaitest.Reply { return openaitest.Reply{Text: "**bold**"} })
	o.run("agent --local -m hi --deliver --to 7", "", 0, "**bold**")
	if text := o.next("bold"); strings.Contains(text, "*") || len(o.telegram.Requests("getUpdates")) > 0 {
		t.Errorf("sent %q, and polled %d times", text, len(o.telegram.Requests("getUpdates")))
	}
	o.run("--dev --no-color config file", "", 0, ".openclaw-dev")
}

func TestASecretGoesOnlyToItsOwnGateway(t *testing.T) {
	o := newOperator(t, echo)
	o.up()
	o.expect("health --token wrong", 77, "refused", "gateway.token")
	o.expectAs(append(o.env, "OPENCLAW_GATEWAY_TOKEN="+o.token()), "health --url ws://"+o.address, 77, "add --token")
	o.expectAs(append(o.env, "OPENCLAW_GATEWAY_URL=ws://"+o.address), "health", 77, "OPENCLAW_GATEWAY_TOKEN")
	o.expect("health --url ws://"+o.address+" --token "+o.token(), 0)
	o.expect("health --url ws://"+o.address+"?token=x", 2, "proxies")
	o.expect("health --url "+o.address, 2, "ws://")
	o.expect("health --url "+o.model.URL, 69, "not a gateway")

	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	o.expect("health --timeout 50 --url "+silent.URL, 75, "50ms")
}

func TestARemoteDevicePairsOnceAndThenNeedsNoSecret(t *testing.T) {
	o := newOperator(t, echo)
	o.configure("", `gateway: { trustedProxies: ["127.0.0.1"] }`)
	o.up()
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: o.address})
		r.Out.Header.Set("X-Forwarded-For", "192.0.2.1")
	}})
	defer proxy.Close()
	dir := t.TempDir()
	laptop, at := []string{"HOME=" + dir}, " --url "+proxy.URL
	ask := func() string {
		out := o.expectAs(laptop, "health --token "+o.token()+at, 77, "devices approve")
		return regexp.MustCompile(`approve (\w+)\n|$`).FindStringSubmatch(out)[1]
	}
	o.expect("devices reject "+ask(), 0)
	request := ask()
	o.expect("devices list", 0, request, "192.0.2.1")
	device := regexp.MustCompile(`Approved (\w+)|$`).FindStringSubmatch(o.expect("devices approve "+request, 0))[1]
	o.expectAs(laptop, "health --token "+o.token()+at, 0)
	o.expectAs(laptop, "agent -m far"+at, 0, "re:far")
	o.expectAs(laptop, "health --url ws://"+o.address, 77)
	o.expectAs(laptop, "devices rotate "+device+" --scope operator.read"+at, 0, "This device has")
	o.expectAs(laptop, "health"+at, 0)
	o.expectAs(laptop, "agent -m far"+at, 77, "missing scope")
	o.expect("devices revoke --device "+device, 0)
	o.expectAs(laptop, "health"+at, 77, "revoked")
	o.expect("devices remove "+device, 0)
	o.expect("devices remove "+device, 1, "devices list")

	kept, _ := filepath.Glob(filepath.Join(dir, ".openclaw/clawkit/device/*"))
	for _, name := range kept {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not private", name)
		}
	}
	if len(kept) != 2 {
		t.Errorf("kept %q", kept)
	}
}

// hangOnce stalls the first call for each message that ends in "hang", and says when it has.
func hangOnce(hanging chan<- openaitest.Request) func(openaitest.Request) openaitest.Reply {
	var last atomic.Value
	return func(req openaitest.Request) openaitest.Reply {
		reply := echo(req)
		if strings.HasSuffix(reply.Text, "hang") && last.Swap(reply.Text) != reply.Text {
			hanging <- req
			<-req.Context.Done()
		}
		return reply
	}
}

func TestChatStopsOnCtrlCAndSurvivesRestarts(t *testing.T) {
	hanging := make(chan openaitest.Request)
	o := newOperator(t, hangOnce(hanging))
	g, cmd := o.up(), o.command("tui")
	tty, err := pty.Start(cmd)
	o.must(err)
	defer tty.Close()
	screen := bufio.NewReader(tty)
	step := func(keys, want string) {
		t.Helper()
		fmt.Fprint(tty, keys)
		o.readUpTo(screen, want)
	}
	step("", "> ")
	step("a-hang\r", "")
	call := <-hanging
	step("\x03", "Stopped.")
	<-call.Context.Done()

	step("", "> ")
	step("b-hang\r", "")
	<-hanging
	g.kill()
	step("", "Waiting for the gateway")
	g = o.up()
	step("", "re:b-hang")

	step("", "> ")
	g.kill()
	o.up()
	step("after\r", "re:after")
	step("", "> ")
	step("\x04", "")
	o.must(cmd.Wait())
}

func TestAgentAndFollowedLogsOutliveARestart(t *testing.T) {
	hanging := make(chan openaitest.Request)
	o := newOperator(t, hangOnce(hanging))
	g, logs := o.up(), o.command("logs", "--follow")
	lines, err := logs.StdoutPipe()
	o.must(err)
	o.must(logs.Start())
	log := bufio.NewReader(lines)
	o.readUpTo(log, "gateway is running")

	done := make(chan string)
	go func() { done <- o.expect("agent -m hang", 0) }()
	<-hanging
	o.must(g.Process.Signal(syscall.SIGTERM))
	o.must(g.Wait())
	o.up()
	o.holds(<-done, "re:hang")
	o.readUpTo(log, "gateway is running")
	o.must(logs.Process.Signal(os.Interrupt))
	o.must(logs.Wait())
	go func() { <-hanging }()
	o.expect("agent -m c-hang --timeout 1", 75, "time limit")
}

func (o operator) readUpTo(from io.ByteReader, want string) {
	o.Helper()
	for seen := []byte{}; !strings.HasSuffix(string(seen), want); {
		b, err := from.ReadByte()
		if seen = append(seen, b); err != nil {
			o.Fatalf("no %q in %q", want, seen)
		}
	}
}

func TestApprovalsAreAnsweredFromAnotherTerminal(t *testing.T) {
	o := newOperator(t, echo)
	o.up()
	o.expect("approvals list", 0, "Nothing waits")
	o.expect(`gateway call exec.approval.request --params {"command":"ls","timeoutMs":1}`, 0, `"decision": null`)
	asked := make(chan string)
	go func() {
		out, _ := o.ctl(o.env, `gateway call exec.approval.request --params {"id":"a1","command":"rm\rls"}`, "")
		asked <- out
	}()
	o.until("approvals list", `"rm\rls"`)
	o.expect("approvals resolve a1 maybe", 1, "allow-once")
	o.expect("approvals resolve a1 deny", 0, "Done")
	o.holds(<-asked, `"decision": "deny"`)
	o.expect("approvals resolve a1 allow-once", 1, "no request with that id")
}
