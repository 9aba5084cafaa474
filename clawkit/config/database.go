package config

import "context"

// Database is where state is kept, if not in the state directory.
type Database struct {
	// URL fetches database.url, which is a secret. It is nil if that is unset.
	URL func(context.Context) (string, error)
}

func (l *loader) database() Database {
	section := l.root.get("database").strict()
	url := l.secret(section.get("url"))
	if section != nil && url == nil { // or this gateway would serve beside the others, on state of its own
		section.fail("this names no database", `set url to "postgres://user:password@host/name", or remove the section`)
	}
	return Database{URL: url}
}
