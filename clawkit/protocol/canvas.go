package protocol

// CanvasList needs admin, as whoever has a page's path can start runs with it. OpenClaw has no such method.
var CanvasList = Method[AgentRef, CanvasListResult]{Name: "canvas.list", Scope: Admin, Doc: "Lists an agent's canvas pages, the one changed last first."}

// CanvasListResult is the result of [CanvasList].
type CanvasListResult struct {
	Pages List[CanvasPage] `json:"pages"`
}

// CanvasPage is a page that an agent has made.
type CanvasPage struct {
	Name string `json:"name"`
	Path string `json:"path"`
}
