import { config } from "zod";

// The table of endpoints holds zod schemas. As it builds them, zod tries `new Function`, which the page's policy forbids.
config({ jitless: true });
