# A shop with an ordinary REST API: no OpenAPI document, no idempotency keys, errors in plain text, and nowhere to
# store an operation's id. So each write looks its record up first, and is recognised afterwards by what changed.
# The tools are those of the retail domain of tau2-bench (Sierra Research).
org: retail

connections:
  shop:
    kind: http
    url: https://shop.example/api
    enabled: true
    auth: { kind: bearer, token: { env: SHOP_TOKEN } }
    rateLimit: { perMinute: 600 }

tools:
  # Before anyone is identified.

  find_user_id_by_email:
    connection: shop
    tier: read
    access: anonymous
    description: Find a customer's id by their email address.
    input:
      type: object
      required: [email]
      properties: { email: { type: string } }
    request: { method: GET, path: /users, query: { email: args.email } }
    output: &user_id { fields: [user_id], empty: http.status == 404 }

  find_user_id_by_name_zip:
    connection: shop
    tier: read
    access: anonymous
    description: Find a customer's id by their name and zip code.
    input:
      type: object
      required: [first_name, last_name, zip]
      properties: { first_name: { type: string }, last_name: { type: string }, zip: { type: string } }
    request:
      method: GET
      path: /users
      query: { first_name: args.first_name, last_name: args.last_name, zip: args.zip }
    output: *user_id

  transfer_to_human_agents:
    connection: shop
    tier: low
    access: anonymous
    description: Hand the conversation to a person, with a summary of the problem.
    input:
      type: object
      required: [summary]
      properties: { summary: { type: string, maxLength: 2000 } }
    request: { method: POST, path: /transfers, json: { summary: args.summary } }
    output: { fields: [status] }
    # The shop cannot be asked about a transfer, so one whose reply is lost goes to the on-call queue.
    write: { identity: [conversation.id], success: result.status == "transferred" }

  # What belongs to nobody.

  list_all_product_types:
    connection: shop
    tier: read
    access: public
    description: List the name and id of every product.
    input: { type: object }
    request: { method: GET, path: /products }
    output: { fields: ["products[].name", "products[].product_id"], maxItems: 100 }

  get_product_details:
    connection: shop
    tier: read
    access: public
    description: Get a product with all of its variants.
    input: { type: object, required: [product_id], properties: { product_id: { type: string } } }
    request: { method: GET, path: "/products/{id}", params: { id: args.product_id } }
    output:
      fields: [name, product_id, variants.*.options.*, variants.*.available, variants.*.price]
      empty: http.status == 404

  get_item_details:
    connection: shop
    tier: read
    access: public
    description: Get one variant of a product.
    input: { type: object, required: [item_id], properties: { item_id: { type: string } } }
    request: { method: GET, path: "/items/{id}", params: { id: args.item_id } }
    output: { fields: [item_id, options.*, available, price], empty: http.status == 404 }

  calculate:
    connection: shop
    tier: read
    access: public
    description: Work out a sum, such as (12.5 + 3) * 2.
    input: { type: object, required: [expression], properties: { expression: { type: string } } }
    request: { method: GET, path: /calculations, query: { expression: args.expression } }
    output: { fields: [value] }

  # The subject's own account. The model never names the user.

  get_user_details:
    connection: shop
    tier: read
    description: Get the customer's address, payment methods and order ids.
    input: { type: object }
    request: { method: GET, path: "/users/{id}" }
    bind: { params.id: subject.id }
    output:
      fields:
        - name.*
        - address.*
        - payment_methods.*.source
        - payment_methods.*.last_four
        - payment_methods.*.balance
        - orders[]

  modify_user_address:
    connection: shop
    tier: high
    description: Change the customer's default address.
    timeout: 5s
    input:
      type: object
      required: [address1, address2, city, state, country, zip]
      properties:
        address1: { type: string }
        address2: { type: string }
        city: { type: string }
        state: { type: string }
        country: { type: string }
        zip: { type: string }
    lookups:
      user:
        request: &get_user { method: GET, path: "/users/{id}", params: { id: subject.id } }
        fields: [address.*]
    request: { method: PUT, path: "/users/{id}/address", json: args }
    bind: { params.id: subject.id }
    output: { fields: [address.*] }
    write:
      identity: [address1, address2, city, state, country, zip]
      resource: '"user:" + subject.id'
      effect: sets_state
      success: result.address == args
      failure: &refusals
        - when: error.text.contains("balance is too low")
          reason: low_balance
          say: The gift card does not cover this.
        - when: error.text.contains("original payment")
          reason: wrong_refund_method
          say: A refund goes to the original payment method or to a gift card.
        - when: error.text.contains("not available")
          reason: not_available
          say: That variant is not available.
        - when: http.status in [404, 409, 422]
          reason: refused
          say: The shop refused this change.
      readBack:
        request: *get_user
        applied: result.address == args
        absent: result.address == lookups.user.address && result.address != args
        absentIsFinalAfter: 2s
        data: result

  # The subject's own orders.

  get_order_details:
    connection: shop
    tier: read
    description: Get the status, items and payments of one order.
    rateLimit: { perSubjectPerMinute: 30 }
    input:
      type: object
      required: [order_id]
      properties: { order_id: &order_id { type: string, description: "Such as #W0000000" } }
    lookups: &order
      order:
        request: &get_order { method: GET, path: "/orders/{id}", params: { id: args.order_id } }
        fields: [user_id, status, address.*, "payment_history[].payment_method_id"]
    owns: &owns_order lookups.order.user_id == subject.id
    request: *get_order
    output:
      fields:
        - order_id
        - status
        - address.*
        - items[].name
        - items[].product_id
        - items[].item_id
        - items[].price
        - items[].options.*
        - fulfillments[].tracking_id[]
        - payment_history[].transaction_type
        - payment_history[].amount
        - payment_history[].payment_method_id

  cancel_pending_order:
    connection: shop
    tier: high
    description: Cancel a pending order and refund it.
    timeout: 5s
    input:
      type: object
      required: [order_id, reason]
      properties:
        order_id: *order_id
        reason: { type: string, enum: [no longer needed, ordered by mistake] }
    lookups: *order
    owns: *owns_order
    rules:
      - &must_be_pending
        deny: lookups.order.status != "pending"
        reason: not_pending
        say: Only a pending order can be changed.
    request:
      method: POST
      path: /orders/{id}/cancellation
      params: { id: args.order_id }
      json: { reason: args.reason }
    output: &status { fields: [order_id, status] }
    write:
      identity: [order_id]
      resource: &order_resource '"order:" + args.order_id'
      success: &cancelled >-
        lookups.order.status == "pending" && result.status == "cancelled" && result.cancel_reason == args.reason
      failure: *refusals
      readBack:
        request: *get_order
        applied: *cancelled
        absent: &same_status result.status == lookups.order.status
        absentIsFinalAfter: 2s
        data: result

  modify_pending_order_address:
    connection: shop
    tier: high
    description: Change where a pending order is sent.
    timeout: 5s
    input:
      type: object
      required: [order_id, address1, address2, city, state, country, zip]
      properties:
        order_id: *order_id
        address1: { type: string }
        address2: { type: string }
        city: { type: string }
        state: { type: string }
        country: { type: string }
        zip: { type: string }
    lookups: *order
    owns: *owns_order
    rules:
      - &must_not_be_sent
        deny: '!lookups.order.status.startsWith("pending")'
        reason: not_pending
        say: Only a pending order can be changed.
    request:
      method: PUT
      path: /orders/{id}/address
      params: { id: args.order_id }
      json:
        address1: args.address1
        address2: args.address2
        city: args.city
        state: args.state
        country: args.country
        zip: args.zip
    output: { fields: [order_id, address.*] }
    write:
      identity: [order_id, address1, address2, city, state, country, zip]
      resource: *order_resource
      effect: sets_state
      success: &readdressed >-
        ["address1", "address2", "city", "state", "country", "zip"].all(line, result.address[line] == args[line])
      failure: *refusals
      readBack:
        request: *get_order
        applied: *readdressed
        absent: >-
          result.address == lookups.order.address
          && result.address.exists(line, result.address[line] != args[line])
        absentIsFinalAfter: 2s
        data: result

  modify_pending_order_items:
    connection: shop
    tier: high
    description: Swap items of a pending order for other variants of the same products. It works once per order.
    timeout: 5s
    input: &swap
      type: object
      required: [order_id, item_ids, new_item_ids, payment_method_id]
      properties:
        order_id: *order_id
        item_ids: &items { type: array, minItems: 1, maxItems: 20, items: { type: string } }
        new_item_ids: *items
        payment_method_id: { type: string }
    lookups: *order
    owns: *owns_order
    rules: [*must_be_pending]
    request:
      method: POST
      path: /orders/{id}/item-changes
      params: { id: args.order_id }
      json: &swap_body
        item_ids: args.item_ids
        new_item_ids: args.new_item_ids
        payment_method_id: args.payment_method_id
    output: *status
    write:
      identity: &swap_identity [order_id, args.item_ids.sort(), args.new_item_ids.sort()]
      resource: *order_resource
      success: &swapped >-
        lookups.order.status == "pending" && result.status == "pending (item modified)"
        && args.new_item_ids.all(id, result.items.exists(line, line.item_id == id))
      failure: *refusals
      readBack: { request: *get_order, applied: *swapped, absent: *same_status, absentIsFinalAfter: 2s, data: result }

  modify_pending_order_payment:
    connection: shop
    tier: high
    description: Pay for a pending order in another way, and refund the first payment.
    timeout: 5s
    input:
      type: object
      required: [order_id, payment_method_id]
      properties: { order_id: *order_id, payment_method_id: { type: string } }
    lookups: *order
    owns: *owns_order
    rules: [*must_not_be_sent]
    request:
      method: POST
      path: /orders/{id}/payment-changes
      params: { id: args.order_id }
      json: { payment_method_id: args.payment_method_id }
    output: *status
    write:
      identity: [order_id, payment_method_id]
      resource: *order_resource
      # The first entry beyond those that the lookup saw is the new payment.
      success: &repaid >-
        size(result.payment_history) == size(lookups.order.payment_history) + 2
        && result.payment_history[size(lookups.order.payment_history)].payment_method_id == args.payment_method_id
      failure: *refusals
      readBack:
        request: *get_order
        applied: *repaid
        absent: size(result.payment_history) == size(lookups.order.payment_history)
        absentIsFinalAfter: 2s
        data: result

  return_delivered_order_items:
    connection: shop
    tier: high
    description: Ask to return items of a delivered order. It works once per order.
    timeout: 5s
    input:
      type: object
      required: [order_id, item_ids, payment_method_id]
      properties: { order_id: *order_id, item_ids: *items, payment_method_id: { type: string } }
    lookups: *order
    owns: *owns_order
    rules:
      - &must_be_delivered
        deny: lookups.order.status != "delivered"
        reason: not_delivered
        say: Only items of a delivered order can be returned or exchanged.
    request:
      method: POST
      path: /orders/{id}/returns
      params: { id: args.order_id }
      json: { item_ids: args.item_ids, payment_method_id: args.payment_method_id }
    output: *status
    write:
      identity: [order_id, args.item_ids.sort()]
      resource: *order_resource
      success: &returned >-
        lookups.order.status == "delivered" && result.status == "return requested"
        && result.return_items == args.item_ids.sort()
        && result.return_payment_method_id == args.payment_method_id
      failure: *refusals
      readBack: { request: *get_order, applied: *returned, absent: *same_status, absentIsFinalAfter: 2s, data: result }

  exchange_delivered_order_items:
    connection: shop
    tier: high
    description: Ask to exchange items of a delivered order for other variants. It works once per order.
    timeout: 5s
    input: *swap
    lookups: *order
    owns: *owns_order
    rules: [*must_be_delivered]
    request: { method: POST, path: "/orders/{id}/exchanges", params: { id: args.order_id }, json: *swap_body }
    output: { fields: [order_id, status, exchange_price_difference] }
    write:
      identity: *swap_identity
      resource: *order_resource
      success: &exchanged >-
        lookups.order.status == "delivered" && result.status == "exchange requested"
        && result.exchange_items == args.item_ids.sort() && result.exchange_new_items == args.new_item_ids.sort()
        && result.exchange_payment_method_id == args.payment_method_id
      failure: *refusals
      readBack: { request: *get_order, applied: *exchanged, absent: *same_status, absentIsFinalAfter: 2s, data: result }
