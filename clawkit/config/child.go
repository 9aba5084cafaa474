package config

import (
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/internal/json5"
)

// withoutSecrets is the process's environment and env.vars, without what may be a secret:
// any variable that the config refers to, or whose name or value looks like a credential.
func (l *loader) withoutSecrets() []string {
	var texts strings.Builder
	l.root.references(&texts)
	entries := slices.Clone(l.environ)
	for _, n := range slices.Concat(l.root.peek("env").children(), l.root.peek("env").peek("vars").children()) {
		if value, ok := l.env.vars[n.key]; ok && n.kind == json5.String {
			entries = append(entries, n.key+"="+value)
		}
	}
	return append([]string{}, slices.DeleteFunc(entries, func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		referred := strings.Contains(texts.String(), "${"+name+"}") && !hasWord("HOME PATH USER LANG TZ TMPDIR", name)
		_, address, isURL := strings.Cut(value, "://")
		return referred || isCredential(name) || isURL && strings.Contains(address, "@")
	})...)
}

func isCredential(name string) bool {
	words := strings.Split(strings.ToUpper(name), "_")
	return words[0] == "OPENCLAW" || slices.ContainsFunc(words, func(word string) bool {
		return hasWord("KEY KEYS APIKEY TOKEN SECRET PASSWORD PGPASSWORD PGSSLPASSWORD PASSWD PASSPHRASE CREDENTIAL CREDENTIALS", word)
	})
}

// references writes out every text that may name a variable, each way of naming one as ${NAME}.
func (n *node) references(texts *strings.Builder) {
	switch {
	case !n.has(json5.String):
		for _, item := range n.children() {
			item.references(texts)
		}
	case n.key == "id" || strings.HasPrefix(n.text, "$") && isVariable(n.text[1:]):
		texts.WriteString("${" + strings.TrimPrefix(n.text, "$") + "}")
	case strings.Contains(n.text, "${"):
		texts.WriteString(n.text)
	}
}
