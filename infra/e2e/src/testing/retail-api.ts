import type { Answer, Received } from "./http-provider.ts";
import { type openShop, Refused } from "./retail-shop.ts";

export const shopToken = "test-shop-token";

const routes = Object.entries({
  "GET /products": "list_all_product_types",
  "GET /products/:product_id": "get_product_details",
  "GET /items/:item_id": "get_item_details",
  "GET /calculations": "calculate",
  "POST /transfers": "transfer_to_human_agents",
  "GET /users": "find_user_id_by_name_zip",
  "GET /users/:user_id": "get_user_details",
  "PUT /users/:user_id/address": "modify_user_address",
  "GET /orders/:order_id": "get_order_details",
  "PUT /orders/:order_id/address": "modify_pending_order_address",
  "POST /orders/:order_id/cancellation": "cancel_pending_order",
  "POST /orders/:order_id/item-changes": "modify_pending_order_items",
  "POST /orders/:order_id/payment-changes": "modify_pending_order_payment",
  "POST /orders/:order_id/returns": "return_delivered_order_items",
  "POST /orders/:order_id/exchanges": "exchange_delivered_order_items",
}).map(([route, tool]) => ({ pattern: new RegExp(`^${route.replace(/:(\w+)/, "(?<$1>[^/]+)")}$`), tool }));

/** The shop as a REST API. It does not deduplicate, knows nothing of operations, and refuses in plain text. */
export function retailApi(
  { tools }: ReturnType<typeof openShop>,
  { method, path, query, headers, body }: Received,
): Answer {
  if (headers.authorization !== `Bearer ${shopToken}`) return { status: 401, body: "Who are you?" };
  const route = routes.find(({ pattern }) => pattern.test(`${method} ${path}`));
  if (!route) return { status: 404, body: "No such route" };
  const ids = Object.entries(route.pattern.exec(`${method} ${path}`).groups ?? {});
  const args = {
    ...query,
    ...(body && JSON.parse(body)),
    ...Object.fromEntries(ids.map(([name, id]) => [name, decodeURIComponent(id)])),
  };
  try {
    return { body: tools[query.email ? "find_user_id_by_email" : route.tool](args) };
  } catch (error) {
    if (error instanceof Refused) return { status: error.status, body: `Error: ${error.message}` };
    throw error;
  }
}
