import { expect, test } from "vitest";
import { textOf, Transcript } from "./transcript.ts";

const message = (seq, role, text, more = {}) => ({ seq, timestamp: seq, role, content: [{ type: "text", text }], ...more });
const texts = ({ rows, pending, runs }) => [
  ...rows.map((row) => row.notice?.kind ?? textOf(row.message)),
  ...[...pending.values()].map(textOf),
  ...[...runs.values()].map(({ text, logged }) => text.slice(logged).trim()).filter(Boolean),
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
