// Builds dist/, which a browser can load as it is, and hyperbole.zip from it.

import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { zipSync } from "fflate";

process.chdir(import.meta.dirname);
rmSync("dist", { recursive: true, force: true });
cpSync("static", "dist", { recursive: true });
cpSync("../../LICENSE", "dist/LICENSE");
await build({
  entryPoints: ["src/background.js", "src/content.js", "src/popup.js"],
  bundle: true,
  loader: { ".css": "text" },
  outdir: "dist",
});
const files = readdirSync("dist").map((name) => [name, readFileSync(`dist/${name}`)]);
writeFileSync("hyperbole.zip", zipSync(Object.fromEntries(files)));
console.log("Built editors/browser/dist and editors/browser/hyperbole.zip");
