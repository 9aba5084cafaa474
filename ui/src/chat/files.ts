import type { Attachment } from "./outbox.ts";

/** Audio is what the user said, and is transcribed as that. */
export function attachmentOf(file: File, type: "file" | "audio" = "file"): Promise<Attachment> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve({ type, mimeType: file.type, fileName: file.name, content: String(reader.result).split(",").at(-1) }));
    reader.addEventListener("error", () => reject(reader.error));
    reader.readAsDataURL(file);
  });
}

/** With no type, a browser can only save it. */
export function contentOf(base64: string, type = "application/octet-stream"): Blob {
  return new Blob([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))], { type });
}
