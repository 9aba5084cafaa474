package display

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

// Screen shows one answer. On a terminal it streams. A pipe or file gets only
// the finished answer, since text that a failed attempt wrote could not be taken back there.
type Screen struct {
	out     io.Writer
	width   int             // zero if out is no terminal
	earlier string          // the text before the last tool
	shown   strings.Builder // of the current message
}

// NewScreen returns a screen that writes to out.
func NewScreen(out io.Writer) *Screen {
	s := &Screen{out: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		if s.width, _, _ = term.GetSize(int(file.Fd())); s.width <= 0 {
			s.width = 80
		}
	}
	return s
}

// Text shows more of the answer.
func (s *Screen) Text(delta string) {
	if s.width > 0 {
		s.write(delta)
	}
}

// Tool shows that a tool has started. Text after it is a new message.
func (s *Screen) Tool(name string) {
	if s.width > 0 {
		s.earlier += s.shown.String()
		s.endLine()
		fmt.Fprintf(s.out, "[%s]\n", Printable(name))
	}
}

// Finish shows what is still missing of the finished answer.
func (s *Screen) Finish(answer string) {
	rest, continues := strings.CutPrefix(strings.TrimPrefix(answer, s.earlier), s.shown.String())
	if !continues {
		s.endLine()
	}
	s.write(rest)
	s.endLine()
}

// write leaves out the blank line that parts a message from the one before a tool.
func (s *Screen) write(text string) {
	visible := text
	if s.shown.Len() == 0 {
		visible = strings.TrimLeft(text, "\n")
	}
	s.shown.WriteString(text)
	fmt.Fprint(s.out, Printable(visible))
}

func (s *Screen) endLine() {
	if s.shown.Len() > 0 {
		fmt.Fprintln(s.out)
	}
	s.shown.Reset()
}

// Erase takes back the text of the current message.
func (s *Screen) Erase() {
	if s.shown.Len() == 0 {
		return
	}
	rows := 0
	for line := range strings.SplitSeq(Printable(strings.TrimLeft(s.shown.String(), "\n")), "\n") {
		rows += 1 + max(uniseg.StringWidth(line)-1, 0)/s.width
	}
	const lineStart, up, clearBelow = "\r", "\x1b[A", "\x1b[J"
	fmt.Fprint(s.out, lineStart+strings.Repeat(up, rows-1)+clearBelow)
	s.shown.Reset()
}

// IsTerminal reports whether a person reads or types a stream.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
