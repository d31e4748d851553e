import { stepState } from "@onceward/contracts";
import { expect, test } from "vitest";
import { move, signals } from "./step-machine.ts";

// Written out apart from the table that it checks. A dot means that the signal moves nothing.
const expected = `
             send      not_sent lost    applied      claimed      pending      failed       mixed        gone         ruled_applied ruled_not_applied
waiting      sending   not_sent .       .            .            .            .            .            .            .             .
not_sent     sending   .        .       contradicted contradicted .            .            contradicted .            .             .
sending      .         not_sent unknown succeeded    verifying    pending      failed       mixed        .            .             .
resending    .         .        unknown succeeded    verifying    pending      .            mixed        .            .             .
unknown      resending not_sent .       succeeded    verifying    pending      failed       mixed        not_applied  succeeded     not_applied
pending      .         .        .       succeeded    verifying    pending      failed       mixed        .            succeeded     not_applied
verifying    .         .        .       succeeded    .            .            contradicted .            contradicted succeeded     not_applied
succeeded    .         .        .       .            .            .            contradicted contradicted contradicted .             .
failed       sending   .        .       contradicted contradicted .            .            contradicted .            .             .
not_applied  sending   .        .       contradicted contradicted contradicted .            contradicted .            .             .
mixed        .         .        .       .            .            .            .            .            .            succeeded     not_applied
contradicted .         .        .       .            .            .            .            .            .            succeeded     not_applied`;

test("G6: every pair of state and signal moves as the table says, the forbidden ones too", () => {
  const [heading, ...rows] = expected
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/ +/));
  expect(heading).toEqual([...signals]);
  expect(rows.map(([state]) => state).sort()).toEqual([...stepState.options].sort());
  for (const [state, ...cells] of rows) {
    expect([state, ...signals.map((signal) => move(state, signal) ?? ".")]).toEqual([state, ...cells]);
  }
});
