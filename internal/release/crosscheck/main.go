// Crosscheck type-checks this module and its tests for other systems, given as "os/arch".
// It compiles nothing and skips the function bodies of other modules, so it takes seconds where a build takes minutes.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
)

func main() {
	debug.SetGCPercent(400)
	c := checker{token.NewFileSet(), map[string]*ast.File{}}
	var failed error
	for _, platform := range os.Args[1:] {
		failed = errors.Join(failed, c.check(platform))
	}
	if failed != nil {
		fmt.Fprintln(os.Stderr, failed)
		os.Exit(1)
	}
}

type checker struct {
	positions *token.FileSet
	parsed    map[string]*ast.File
}

// listed is a package as go list prints it, after those that it imports.
type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	Module          struct{ Main bool }

	checked map[string]*types.Package
}

// Import implements [types.Importer].
func (l listed) Import(path string) (*types.Package, error) {
	return l.checked[cmp.Or(l.ImportMap[path], path)], nil
}

func (c checker) check(platform string) (failed error) {
	system, arch, _ := strings.Cut(platform, "/")
	list := exec.Command("go", "list", "-deps", "-test", "-tags=stdjson,goolm", "-json=ImportPath,Dir,GoFiles,ImportMap,Module", "./...")
	list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	out, err := list.Output()
	if err != nil {
		return fmt.Errorf("%s: %w", platform, err)
	}
	checked, seen := map[string]*types.Package{"unsafe": types.Unsafe}, map[string]bool{}
	for packages := json.NewDecoder(bytes.NewReader(out)); packages.More(); {
		p := listed{checked: checked}
		if err := packages.Decode(&p); err != nil {
			return err
		}
		if checked[p.ImportPath] != nil || strings.HasSuffix(p.ImportPath, ".test") {
			continue
		}
		var files []*ast.File
		for _, name := range p.GoFiles {
			if name = filepath.Join(p.Dir, name); c.parsed[name] == nil {
				if c.parsed[name], err = parser.ParseFile(c.positions, name, nil, parser.SkipObjectResolution); err != nil {
					return err
				}
			}
			files = append(files, c.parsed[name])
		}
		config := types.Config{Importer: p, Sizes: types.SizesFor("gc", arch), IgnoreFuncBodies: !p.Module.Main, Error: func(err error) {
			if !seen[err.Error()] { // a package is checked again with its tests
				seen[err.Error()], failed = true, errors.Join(failed, fmt.Errorf("%s: %w", platform, err))
			}
		}}
		checked[p.ImportPath], _ = config.Check(p.ImportPath, c.positions, files, nil) // Error has had them
	}
	return failed
}
