import { startScriptedModel } from "./scripted-model.ts";

// Loaded ahead of an example with `--import`, so that it runs without an account at a model provider.
Object.assign(process.env, (await startScriptedModel()).env);
