import { expect, test } from "vitest";
import { textOf, Transcript } from "./transcript.ts";

const message = (seq, role, text, more = {}) => ({ seq, timestamp: seq, role, content: [{ type: "text", text }], ...more });
const texts = ({ rows, pending, runs, later }) => [
  ...rows.map((row) => row.notice?.kind ?? textOf(row.message)),
  ...[...pending.values()].map(textOf),
  ...[...runs.values()].map(({ text, logged }) => text.slice(logged).trim()).filter(Boolean),
  ...later.map((row) => textOf(row.message)),
];
const said = (seq, text, logged) => (transcript) => transcript.step({ runId: "r", seq, stream: "assistant", data: { text, logged } });
const run = (seq, text, upTo) => ({ runId: "r", seq, text, logged: upTo });
const logged = (entry) => (transcript) => transcript.logged({ runId: "r", message: entry });

test("a page taken at any moment of a run, with the events from any earlier one, shows each text once", () => {
  const log = [message(1, "user", "Q"), message(2, "assistant", "A"), message(3, "assistant", "B")];
  const events = [
    (transcript) => transcript.stored("r", log[0]), said(1, "A", 0), logged(log[0]), logged(log[1]), said(2, "A\n\nB", 1), logged(log[2]), said(3, "A\n\nB\n\nFooter", 4),
    (transcript) => transcript.ended({ runId: "r", state: "final", message: message(0, "assistant", "A\n\nB\n\nFooter") }),
  ];
  const waiting = [{ runId: "r", message: log[0] }];
  const pages = [
    { messages: [] }, { messages: [], pendingInputs: waiting }, { messages: [], pendingInputs: waiting, inFlightRun: run(1, "A", 0) },
    { messages: log.slice(0, 1), inFlightRun: run(1, "A", 0) }, { messages: log.slice(0, 2), inFlightRun: run(1, "A", 1) },
    { messages: log.slice(0, 2), inFlightRun: run(2, "A\n\nB", 1) }, { messages: log, inFlightRun: run(2, "A\n\nB", 4) },
    { messages: log, inFlightRun: run(3, "A\n\nB\n\nFooter", 4) }, { messages: log },
  ];
  for (const [taken, page] of pages.entries()) {
    for (let from = 0; from <= taken; from++) {
      const transcript = new Transcript();
      transcript.restart(page);
      for (const event of events.slice(from)) event(transcript);
      expect(texts(transcript).filter((text) => text !== "Footer"), `page ${taken}, events from ${from}`).toEqual(["Q", "A", "B"]);
    }
  }
});

test("older rows stay only if the newest page joins them", () => {
  const transcript = new Transcript();
  transcript.restart({ messages: [message(1, "user", "a"), message(2, "assistant", "b")] });
  transcript.step({ runId: "r", seq: 1, stream: "compaction", data: {} });
  expect(transcript.restart({ messages: [message(2, "assistant", "b"), message(3, "user", "c")] })).toBe(true);
  expect(texts(transcript)).toEqual(["a", "b", "compaction", "c"]);
  expect(transcript.restart({ messages: [message(9, "user", "z")] })).toBe(false);
  expect(texts(transcript)).toEqual(["z"]);
  transcript.restart({ messages: [] });
  expect(texts(transcript)).toEqual([]);
});

test("a call id that a model uses again gets each its own result", () => {
  const call = { content: [{ type: "toolCall", id: "0" }] };
  const transcript = new Transcript();
  transcript.add([message(1, "assistant", "", call), message(2, "toolResult", "one", { toolCallId: "0" }), message(3, "assistant", "", call), message(4, "toolResult", "two", { toolCallId: "0" })]);
  expect(transcript.rows.map(({ results }) => textOf(results[0]))).toEqual(["one", "two"]);
});

function begun() {
  const transcript = new Transcript();
  transcript.stored("r", message(0, "user", "Q"));
  transcript.step({ runId: "r", seq: 1, stream: "lifecycle", data: { phase: "start" } });
  return transcript;
}

function command(transcript, text, answer) {
  transcript.stored(text, message(0, "user", text));
  transcript.step({ runId: text, seq: 1, stream: "lifecycle", data: { phase: "end" } });
  transcript.ended({ runId: text, state: "final", message: message(0, "assistant", answer) });
}

test("a notice and a command during a run come after its question, also when it is stopped", () => {
  for (const stops of [false, true]) {
    const transcript = begun();
    transcript.step({ runId: "r", seq: 2, stream: "fallback", data: {} });
    said(3, "A", 0)(transcript);
    command(transcript, "/status", "Fine");
    expect(texts(transcript)).toEqual(["Q", "A", "/status", "Fine"]);
    if (stops) {
      transcript.ended({ runId: "r", state: "aborted" });
      command(transcript, "/stop", "Stopped");
    }
    for (const entry of [message(1, "user", "Q"), message(2, "assistant", "A")]) logged(entry)(transcript);
    expect(texts(transcript)).toEqual(stops ? ["Q", "A", "/status", "Fine", "/stop", "Stopped"] : ["Q", "fallback", "A", "/status", "Fine"]);
  }
});

test("a run that failed while the page was away is told once, with its question", () => {
  const question = message(1, "user", "Q");
  const failedRun = { runId: "r", errorMessage: "no" };
  for (const page of [{ messages: [question], failedRun }, { messages: [], failedRun: { ...failedRun, message: question } }]) {
    for (const transcript of [new Transcript(), begun()]) {
      transcript.restart(page);
      transcript.restart(page);
      transcript.ended({ runId: "r", state: "error" });
      expect(texts(transcript)).toEqual(["Q", "failure"]);
      expect(textOf(transcript.rows[1].notice.question)).toBe("Q");
    }
  }
});
