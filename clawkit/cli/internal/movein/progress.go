package movein

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/display"
)

// bar redraws one line of a terminal. Anywhere else it writes a line now and then.
type bar struct {
	out      io.Writer
	terminal bool
	drawn    time.Time
}

func newBar(out io.Writer) *bar {
	b := &bar{out: out, terminal: display.IsTerminal(out)}
	if !b.terminal {
		b.drawn = time.Now()
	}
	return b
}

func (b *bar) show(done, total int64) {
	const width = 30
	pause, end := 10*time.Second, "\n"
	if b.terminal {
		pause, end = 100*time.Millisecond, "\r"
	}
	if total > 0 && time.Since(b.drawn) >= pause {
		b.drawn = time.Now()
		fmt.Fprintf(b.out, "Conversations [%-*s] %3d%% of %.1f MB%s", width, strings.Repeat("#", int(done*width/total)), done*100/total, float64(total)/1e6, end)
	}
}

func (b *bar) clear() {
	if b.terminal && !b.drawn.IsZero() {
		fmt.Fprint(b.out, "\x1b[K")
	}
}
