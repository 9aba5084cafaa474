// Browsers record in formats that not every transcriber reads, so a recording is made into WAV.
const RATE = 16_000;
const SHORTEST = 400;
const LONGEST = 8 * 60_000;

function wav(samples: Float32Array): File {
  const header = new DataView(new ArrayBuffer(44));
  const bytes = samples.length * 2;
  for (const [offset, tag] of [[0, "RIFF"], [8, "WAVEfmt "], [36, "data"]] as const) new Uint8Array(header.buffer).set(new TextEncoder().encode(tag), offset);
  const pcmMono = 0x1_0001;
  const twoBytesOf16Bits = 0x10_0002;
  for (const [offset, value] of [[4, 36 + bytes], [16, 16], [20, pcmMono], [24, RATE], [28, RATE * 2], [32, twoBytesOf16Bits], [40, bytes]] as const) {
    header.setUint32(offset, value, true);
  }
  return new File([header, Int16Array.from(samples, (sample) => Math.max(-1, Math.min(1, sample)) * 0x7fff)], "voice.wav", { type: "audio/wav" });
}

/** Records until released settles, and returns nothing for a mere tap. */
export async function record(started: () => void, released: Promise<void>): Promise<File | undefined> {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
  const recorder = new MediaRecorder(stream);
  const recorded = new Promise<Blob>((resolve) => recorder.addEventListener("dataavailable", ({ data }) => resolve(data)));
  const began = performance.now();
  recorder.start();
  started();
  await Promise.race([released, new Promise((resolve) => setTimeout(resolve, LONGEST))]);
  recorder.stop();
  for (const track of stream.getTracks()) track.stop();
  if (performance.now() - began < SHORTEST) return undefined;
  const audio = await new OfflineAudioContext(1, 1, RATE).decodeAudioData(await (await recorded).arrayBuffer());
  return wav(audio.getChannelData(0));
}
