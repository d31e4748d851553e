import { isDeepStrictEqual } from "node:util";

export class Refused extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

function insist(holds: unknown, status: number, otherwise: string): void {
  if (!holds) throw new Refused(status, otherwise);
}

const cents = (amount: number) => Math.round(amount * 100) / 100;

/** A shop over tau2's retail data, by tool name. Records are copied when first used, so shops can share `data`. */
export function openShop(data) {
  const copies = { users: new Map(), orders: new Map() };
  function record(table: "users" | "orders", id: string) {
    insist(Object.hasOwn(data[table], id), 404, `No such record in ${table}`);
    if (!copies[table].has(id)) copies[table].set(id, structuredClone(data[table][id]));
    return copies[table].get(id);
  }

  function findUser(matches) {
    const user = Object.values(data.users)
      .map((user) => copies.users.get(user.user_id) ?? user)
      .find(matches);
    insist(user, 404, "No such user");
    return { user_id: user.user_id };
  }

  function orderIn(status: RegExp, id: string) {
    const order = record("orders", id);
    insist(status.test(order.status), 409, `The order is ${order.status}`);
    return order;
  }

  function methodOf(order, id: string, toPay = 0) {
    const method = record("users", order.user_id).payment_methods[id];
    insist(method, 422, "No such payment method");
    insist(method.source !== "gift_card" || method.balance >= toPay, 422, "The gift card's balance is too low");
    return method;
  }

  /** A negative amount is a refund. */
  function charge(order, id: string, amount: number): void {
    const method = methodOf(order, id, amount);
    if (method.source === "gift_card") method.balance = cents(method.balance - amount);
    const transaction_type = amount > 0 ? "payment" : "refund";
    order.payment_history.push({ transaction_type, amount: Math.abs(amount), payment_method_id: id });
  }

  function linesOf(order, itemIds: string[]) {
    const left = [...order.items];
    return itemIds.map((id) => {
      const at = left.findIndex(({ item_id }) => item_id === id);
      insist(at !== -1, 422, `The order has no item ${id}`);
      return left.splice(at, 1)[0];
    });
  }

  function swapsOf(order, { item_ids, new_item_ids, payment_method_id }) {
    insist(item_ids.length === new_item_ids.length, 422, "Give one new item for each old one");
    const swaps = linesOf(order, item_ids).map((line, at) => {
      const variant = data.products[line.product_id].variants[new_item_ids[at]];
      insist(variant?.available, 422, `The variant ${new_item_ids[at]} is not available`);
      return { line, variant };
    });
    const difference = cents(swaps.reduce((sum, { line, variant }) => sum + variant.price - line.price, 0));
    methodOf(order, payment_method_id, difference);
    return { swaps, difference };
  }

  const same = (one: string, other: string) => one.toLowerCase() === other.toLowerCase();

  const tools = {
    find_user_id_by_email: ({ email }) => findUser((user) => same(user.email, email)),
    find_user_id_by_name_zip: ({ first_name, last_name, zip }) =>
      findUser(
        ({ name, address }) =>
          same(name.first_name, first_name) && same(name.last_name, last_name) && address.zip === zip,
      ),
    get_user_details: ({ user_id }) => record("users", user_id),
    get_order_details: ({ order_id }) => record("orders", order_id),
    list_all_product_types: () => ({
      products: Object.values(data.products).map(({ name, product_id }) => ({ name, product_id })),
    }),
    get_product_details({ product_id }) {
      insist(Object.hasOwn(data.products, product_id), 404, "No such product");
      return data.products[product_id];
    },
    get_item_details({ item_id }) {
      const product = Object.values(data.products).find(({ variants }) => Object.hasOwn(variants, item_id));
      insist(product, 404, "No such item");
      return product.variants[item_id];
    },
    calculate: ({ expression }) => ({ value: cents(calculate(expression)) }),
    transfer_to_human_agents: () => ({ status: "transferred" }),

    modify_user_address: ({ user_id, ...address }) => Object.assign(record("users", user_id), { address }),
    modify_pending_order_address: ({ order_id, ...address }) =>
      Object.assign(orderIn(/^pending/, order_id), { address }),
    cancel_pending_order({ order_id, reason }) {
      const order = orderIn(/^pending$/, order_id);
      for (const { transaction_type, amount, payment_method_id } of [...order.payment_history]) {
        charge(order, payment_method_id, transaction_type === "payment" ? -amount : amount);
      }
      return Object.assign(order, { status: "cancelled", cancel_reason: reason });
    },
    modify_pending_order_items({ order_id, ...change }) {
      const order = orderIn(/^pending$/, order_id);
      const { swaps, difference } = swapsOf(order, change);
      insist(
        swaps.every(({ line, variant }) => line.item_id !== variant.item_id),
        422,
        "A new item is the old one",
      );
      charge(order, change.payment_method_id, difference);
      for (const { line, variant } of swaps) {
        Object.assign(line, { item_id: variant.item_id, price: variant.price, options: variant.options });
      }
      return Object.assign(order, { status: "pending (item modified)" });
    },
    modify_pending_order_payment({ order_id, payment_method_id }) {
      const order = orderIn(/^pending/, order_id);
      const [paid, ...later] = order.payment_history;
      insist(
        later.length === 0 && paid.payment_method_id !== payment_method_id,
        409,
        "The payment cannot be moved there",
      );
      charge(order, payment_method_id, paid.amount);
      charge(order, paid.payment_method_id, -paid.amount);
      return order;
    },
    return_delivered_order_items({ order_id, item_ids, payment_method_id }) {
      const order = orderIn(/^delivered$/, order_id);
      const isOriginal = payment_method_id === order.payment_history[0].payment_method_id;
      const isGiftCard = methodOf(order, payment_method_id).source === "gift_card";
      insist(isOriginal || isGiftCard, 422, "A refund goes to the original payment method or a gift card");
      linesOf(order, item_ids);
      return Object.assign(order, {
        status: "return requested",
        return_items: item_ids.toSorted(),
        return_payment_method_id: payment_method_id,
      });
    },
    exchange_delivered_order_items({ order_id, ...change }) {
      const order = orderIn(/^delivered$/, order_id);
      const { difference } = swapsOf(order, change);
      return Object.assign(order, {
        status: "exchange requested",
        exchange_items: change.item_ids.toSorted(),
        exchange_new_items: change.new_item_ids.toSorted(),
        exchange_payment_method_id: change.payment_method_id,
        exchange_price_difference: difference,
      });
    },
  };

  /** Every record that differs from the data that the shop began with. */
  function changes() {
    const changed = Object.entries(copies).flatMap(([table, records]) =>
      [...records].filter(([id, copy]) => !isDeepStrictEqual(copy, data[table][id])),
    );
    return Object.fromEntries(changed);
  }

  return { tools, changes };
}

/** Innermost brackets first, then each sum of products. */
function calculate(expression: string): number {
  const reduced = expression.replaceAll(" ", "").replace(/\(([^()]+)\)/, (_, inner) => String(calculate(inner)));
  if (reduced !== expression) return calculate(reduced);
  const productOf = (term: string) =>
    `*${term}`
      .split(/(?=[*/])/)
      .reduce((product, part) => (part[0] === "*" ? product * +part.slice(1) : product / +part.slice(1)), 1);
  const value = expression
    .split(/(?<=\d)(?=[+-])/)
    .reduce((sum, term) => sum + productOf(term.replace(/^--|^\+/, "")), 0);
  insist(Number.isFinite(value), 422, "That is not a sum");
  return value;
}
