export { bundleCli, repositoryRoot } from "./bundle.ts";
export { buildConsole } from "./console.ts";
