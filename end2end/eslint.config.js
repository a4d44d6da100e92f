import js from "@eslint/js";
import playwright from "eslint-plugin-playwright";
import globals from "globals";

export default [
  { ignores: ["test-results/"] },
  js.configs.recommended,
  // Callbacks given to `page.evaluate` run in the browser.
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { ...playwright.configs["flat/recommended"], files: ["*.spec.js"] },
];
