package staging

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/display"
)

// Confirm asks the person at the terminal, and returns nil for yes.
func Confirm(in io.Reader, out io.Writer, question string) error {
	if !display.IsTerminal(in) {
		return errors.New("there is no terminal to ask in; add --yes to go on")
	}
	fmt.Fprint(out, question+" [y/N] ")
	answer, _ := bufio.NewReader(in).ReadString('\n')
	if !strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y") {
		return errors.New("nothing was changed")
	}
	return nil
}
