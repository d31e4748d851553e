export { Problem } from "@onceward/contracts";
export { type Api, type ApiOptions, createApi } from "./api.ts";
export { eachItem } from "./pages.ts";
