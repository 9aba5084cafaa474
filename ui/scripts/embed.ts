// Packs the build for the Go package that serves it. The same build gives the same bytes, which versions of Node's zlib would not.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { gzipSync, zipSync } from "fflate";

const paths = readdirSync("build", { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => join(entry.parentPath, entry.name))
  .toSorted();
const files = paths.map((path) => [relative("build", path).replaceAll("\\", "/") + ".gz", gzipSync(readFileSync(path), { level: 9, mtime: 0 })]);
writeFileSync("../clawkit/gateway/controlui/dist.zip", zipSync(Object.fromEntries(files), { level: 0, mtime: new Date(2000, 0) }));
