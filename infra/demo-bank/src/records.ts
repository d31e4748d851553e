export type Records = ReturnType<typeof createRecords>;
export type Card = ReturnType<typeof newCard>;

/** Every field that must never reach a model starts with this, so that a test can search any output for it. */
export const privateMarker = "PRIVATE";

const customer = (customer_id: string, first_name: string, email: string) => ({
  customer_id,
  first_name,
  email,
  date_of_birth: `${privateMarker} 1990-01-01`,
  risk_note: `${privateMarker} risk score 12`,
});

export const newCard = (card_id: string, customer_id: string, last4: string) => ({
  card_id,
  customer_id,
  last4,
  status: "active" as "active" | "frozen" | "cancelled",
  replaced_by: null as string | null,
  number: `${privateMarker} 0000 0000 0000 ${last4}`,
  security_code: `${privateMarker} 000`,
});

const transaction = (transaction_id: string, card: Card, merchant: string, amount_minor: number) => ({
  transaction_id,
  customer_id: card.customer_id,
  card_id: card.card_id,
  merchant,
  amount_minor,
  currency: "GBP",
  fraud_note: `${privateMarker} fraud score 3`,
});

const order = (order_id: string, customer_id: string, state: string, total_minor: number) => ({
  order_id,
  reference: order_id.replace("o_", "ORD-"),
  customer_id,
  state,
  total_minor,
  refunded_minor: 0,
  currency: "GBP",
  internal_note: `${privateMarker} margin 31%`,
});

type Refund = { refund_id: string; order_id: string; amount_minor: number; reference: string; status: "refunded" };
type Dispute = { dispute_id: string; transaction_id: string; customer_id: string; reference: string; status: "open" };

/** Synthetic data: two customers, so that one can be kept from the other's records. */
export function createRecords() {
  const first = newCard("card_1", "c_1", "4242");
  const other = newCard("card_3", "c_2", "7777");
  return {
    customers: [customer("c_1", "Sample", "one@example.com"), customer("c_2", "Other", "two@example.com")],
    cards: [first, newCard("card_2", "c_1", "1881"), other],
    transactions: [
      transaction("t_1", first, "Corner Coffee", 320),
      transaction("t_2", first, "Online Gadgets", 18_999),
      transaction("t_3", other, "City Trains", 1250),
    ],
    orders: [
      order("o_1", "c_1", "delivered", 4999),
      order("o_2", "c_1", "delivered", 250_000),
      order("o_3", "c_1", "cancelled", 1500),
      order("o_4", "c_2", "delivered", 8000),
    ],
    refunds: [] as (Refund & { ledger_account: string })[],
    disputes: [] as (Dispute & { reason: string; analyst_note: string })[],
    transfers: [] as { transfer_id: string; summary: string }[],
  };
}
