import { expect, test } from "vitest";
import { holdBack, newLane, roomIn } from "./lane.ts";

test("a lane narrows to what a limit let through, and widens again after the hold", () => {
  const lane = { ...newLane("acme", "bank", 0), running: 3 };
  holdBack(lane, 400, 1000);
  expect(roomIn(lane, 1, 1300)).toBe(0);
  lane.running = 2;
  expect(roomIn(lane, 1, 1300)).toBe(1);
  expect(roomIn(lane, 1, 1600)).toBe(5);
});

test("a long hold ends after a second, in case the limit has been lifted", () => {
  const lane = newLane("acme", "bank", 0);
  holdBack(lane, 60_000, 0);
  expect(roomIn(lane, 1, 999)).toBe(0);
  expect(roomIn(lane, 1, 1001)).toBe(1);
});

test("G8: however many connections hang, another one has room", () => {
  expect(roomIn(newLane("acme", "bank", 0), 5000, 0)).toBe(1);
  expect(roomIn({ ...newLane("acme", "hanging", 0), running: 1 }, 5000, 60_000)).toBe(0);
});
