// Package controlui serves the Control UI: chat, set-up and operations in a browser.
//
// The page holds no secret and needs no login. It opens a WebSocket to its own address, so a gateway must answer there.
// Its files are built from the folder ui, and are read from the program only when a browser asks for them.
package controlui

import (
	"archive/zip"
	"compress/gzip"
	_ "embed"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"
)

// dist holds each file in gzip form. As one piece it lies apart from the data that a start reads, and so is not paged in with that.
//
//go:embed dist.zip
var dist string

// The page loads nothing from another origin, and no text can become markup or script in it.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; media-src blob:; connect-src 'self'; " +
	"frame-src 'self'; manifest-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types lit-html dompurify worker"

// Link returns the address of the UI at base, which ends in a slash, with the token of an invitation to log in by.
// The token is in the fragment, which no server or proxy sees.
func Link(base, token string) string { return base + "#/sign-in?token=" + token }

// Handler serves the UI at "/". To serve it under a path, wrap it in [http.StripPrefix].
func Handler() http.Handler { return http.HandlerFunc(serve) }

func serve(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	if name == "" {
		name = "index.html"
	}
	file, err := open(name + ".gz")
	if err != nil || r.Method != http.MethodGet && r.Method != http.MethodHead {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	header := w.Header()
	header.Set("Content-Type", contentType(name))
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Vary", "Accept-Encoding")
	if header.Set("Cache-Control", "no-cache"); strings.HasPrefix(name, "assets/") { // whose names change with their content
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	var body io.Reader = file
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Content-Encoding", "gzip")
	} else if body, err = gzip.NewReader(file); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_, _ = io.Copy(w, body) // it fails only if the browser has gone
}

func open(name string) (fs.File, error) {
	files, err := zip.NewReader(strings.NewReader(dist), int64(len(dist)))
	if err != nil {
		return nil, err
	}
	return files.Open(name)
}

// contentType does not ask the system, whose table can be wrong about scripts, and takes a megabyte to load.
func contentType(name string) string {
	return map[string]string{
		".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".txt": "text/plain; charset=utf-8",
		".svg": "image/svg+xml", ".png": "image/png", ".webmanifest": "application/manifest+json",
	}[path.Ext(name)]
}
