//go:build unix

package main

import (
	"cmp"
	"flag"
	"fmt"
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/channel/telegram/telegramtest"
)

// .ci/release-check gives these, for each way to install.
var (
	installed        = flag.String("installed", "", "the openclaw to try in an empty home, in place of this build")
	installedVersion = flag.String("installed-version", "", "the version that it must print")
)

func TestInstalledProgramAnswersFromAnEmptyHome(t *testing.T) {
	h := newHome(t, echo)
	h.program = *installed
	h.run("--version", "", 0, "openclaw version "+cmp.Or(*installedVersion, "(devel)")+"\n")
	h.run(fmt.Sprintf("onboard --non-interactive --skip-daemon --auth-choice custom --custom-base-url %s --model one --api-key %s --channel telegram --channel-token %s --channel-set apiRoot=%s --owner 42",
		h.model.URL, modelKey, telegramtest.Token, h.telegram.URL), "", 0)
	h.gateway()
	h.telegram.Push(telegramtest.Direct(42, "hello"))
	for !t.Failed() && h.next() != "re:hello" { // onboarding may have said something first
	}
	h.run("backup create --verify", "", 0, "is whole")
}
