import { defineConfig } from "vite";

export default defineConfig({
  base: "./", // the gateway may serve it under any path
  build: { outDir: "build", assetsInlineLimit: 0, modulePreload: { polyfill: false }, license: { fileName: "licenses.txt" } },
});
