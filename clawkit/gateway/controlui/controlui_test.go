package controlui_test

import (
	"archive/zip"
	"context"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/gateway/controlui"
)

// The UI on a gateway. With one from botapi.New it has the chat, the sessions and the other tabs of a bot.
func Example() {
	server, err := gateway.New(gateway.Options{Settings: gateway.Settings{Auth: gateway.Auth{Token: "a secret"}}})
	if err != nil {
		log.Fatal(err)
	}
	server.SetOtherRoutes(func(string) (http.Handler, bool) { return controlui.Handler(), true })
	invitation, err := server.Invite(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	link := controlui.Link("http://127.0.0.1:18789/", invitation.Token) // for the owner's browser

	page := httptest.NewRecorder()
	server.ServeHTTP(page, httptest.NewRequest(http.MethodGet, strings.Split(link, "#")[0], nil))
	fmt.Println(page.Code, strings.Contains(page.Body.String(), "<title>OpenClaw</title>"))
	// Output: 200 true
}

func get(method, path string) *httptest.ResponseRecorder {
	reply, request := httptest.NewRecorder(), httptest.NewRequest(method, path, nil)
	request.Header.Set("Accept-Encoding", "gzip, br")
	controlui.Handler().ServeHTTP(reply, request)
	return reply
}

func TestEachFileIsServedAsItIsStored(t *testing.T) {
	dist, err := zip.OpenReader("dist.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer dist.Close()
	err = fs.WalkDir(dist, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		stored, err := fs.ReadFile(dist, name)
		reply := get(http.MethodGet, "/"+strings.TrimSuffix(name, ".gz"))
		header := reply.Header()
		if reply.Body.String() != string(stored) || header.Get("Content-Encoding") != "gzip" || header.Get("Content-Type") == "" ||
			!strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';") ||
			strings.HasPrefix(name, "assets/") != strings.Contains(header.Get("Cache-Control"), "immutable") {
			t.Errorf("%s: %d %v", name, reply.Code, header)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestNothingElseIsServed(t *testing.T) {
	for _, request := range []string{"GET /assets", "GET /assets/", "GET /../controlui.go", "GET /index.html.gz", "GET /nothing", "POST /"} {
		if method, path, _ := strings.Cut(request, " "); get(method, path).Code != http.StatusNotFound {
			t.Errorf("%s is answered", request)
		}
	}
}
