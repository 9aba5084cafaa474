// Compresses the build into the Go package that serves it. An unchanged file is left alone, as versions of zlib differ in their bytes.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";

const target = "../clawkit/gateway/controlui/dist";

function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)));
}

const built = filesIn("build");
for (const name of built) {
  const content = readFileSync(join("build", name));
  const path = join(target, name + ".gz");
  if (!existsSync(path) || !gunzipSync(readFileSync(path)).equals(content)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, gzipSync(content, { level: 9 }));
  }
}
for (const name of filesIn(target)) {
  if (!built.includes(name.replace(/\.gz$/, ""))) rmSync(join(target, name));
}
