import { readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";

/** Vite collects the licences of bundled code, but not that of a font. */
const fontLicense: Plugin = {
  name: "font-license",
  generateBundle() {
    const file = new URL("../node_modules/@fontsource-variable/inter/LICENSE", import.meta.url);
    this.emitFile({ type: "asset", fileName: "font-license.txt", source: readFileSync(file) });
  },
};

export default defineConfig({
  base: "./",
  plugins: [fontLicense],
  build: {
    outDir: "../dist/console",
    emptyOutDir: true,
    // The content security policy allows no `data:` address.
    assetsInlineLimit: 0,
    license: { fileName: "licenses.md" },
    chunkSizeWarningLimit: 700,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
