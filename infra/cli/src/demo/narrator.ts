import { setTimeout as sleep } from "node:timers/promises";
import { styleText } from "node:util";
import type { Answer } from "@onceward/contracts";
import { CommandError, exitCodes } from "../exit.ts";

export type Narrator = ReturnType<typeof createNarrator>;

const onTerminal = process.stdout.isTTY;
const paint = (style: Parameters<typeof styleText>[0], text: string) =>
  onTerminal && !process.env.NO_COLOR ? styleText(style, text) : text;

const colourOf = ({ state }: Answer) => (["ok", "confirmed_success"].includes(state) ? "green" : "yellow");

/** Prints the story: at reading pace on a terminal, and at once into a pipe. */
export function createNarrator() {
  let chapters = 0;

  async function line(speaker: string, text: string): Promise<void> {
    console.log(`   ${paint("dim", speaker.padEnd(9))} ${text.trim().replaceAll("\n", `\n${" ".repeat(13)}`)}`);
    if (onTerminal) await sleep(450);
  }

  return {
    line,

    async chapter(title: string): Promise<void> {
      if (onTerminal && chapters > 0) await sleep(1200);
      chapters += 1;
      console.log(`\n${paint("bold", `${chapters}. ${title}`)}`);
    },

    answer(answer: Answer): Promise<void> {
      const notes = [answer.reason, answer.duplicate && "the same operation as before"].filter(Boolean);
      const state = paint(colourOf(answer), answer.state) + (notes.length > 0 ? ` (${notes.join("; ")})` : "");
      return line("onceward", `${state}\n${answer.state === "ok" ? JSON.stringify(answer.data) : `"${answer.say}"`}`);
    },

    /** States a fact that has just been checked. If it does not hold, the demo ends there. */
    check(holds: unknown, fact: string): Promise<void> {
      if (!holds) throw new CommandError(`The demo went wrong. Expected: ${fact}`, exitCodes.failed);
      return line("", `${paint("green", "✓")} ${fact}`);
    },
  };
}
