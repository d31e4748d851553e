import { z } from "zod";
import { type Card, newCard, type Records } from "../records.ts";
import { found, Refusal, readTool, writeTool } from "../tool.ts";

const card_id = z.string().describe("The card, as listed");

const cardOf = ({ cards }: Records, id: string) =>
  found(
    cards.find((card) => card.card_id === id),
    "card",
  );

function changeStatus(card: Card, status: Card["status"]): Card {
  if (card.status === "cancelled") throw new Refusal("The card is cancelled");
  card.status = status;
  return card;
}

export const cardTools = [
  readTool({
    name: "cards.list",
    description: "List a customer's cards.",
    input: { customer_id: z.string() },
    run: ({ customer_id }, { cards }) => ({ cards: cards.filter((card) => card.customer_id === customer_id) }),
  }),
  readTool({
    name: "cards.get",
    description: "Get one card.",
    input: { card_id },
    run: (args, records) => cardOf(records, args.card_id),
  }),
  writeTool({
    name: "cards.freeze",
    description: "Freeze a card, so that payments with it are declined.",
    input: { card_id },
    run: (args, records) => changeStatus(cardOf(records, args.card_id), "frozen"),
  }),
  writeTool({
    name: "cards.unfreeze",
    description: "Unfreeze a card, so that it can pay again.",
    input: { card_id },
    run: (args, records) => changeStatus(cardOf(records, args.card_id), "active"),
  }),
  writeTool({
    name: "cards.replace",
    description: "Cancel a card for good and post a new one.",
    input: { card_id, reference: z.string().optional() },
    run(args, records) {
      const old = changeStatus(cardOf(records, args.card_id), "cancelled");
      const number = records.cards.length + 1;
      const card = newCard(`card_${number}`, old.customer_id, String(1000 + number));
      records.cards.push(card);
      old.replaced_by = card.card_id;
      return { ...old, new_card: card };
    },
  }),
];
