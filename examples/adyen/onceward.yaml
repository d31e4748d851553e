# Refunds through Adyen Checkout, which accepts a refund at once and reports its outcome later, by webhook.
# Save CheckoutService-v71.json from github.com/Adyen/adyen-openapi beside this file, and have Adyen send its
# standard webhook to https://YOUR_ONCEWARD/hooks/acme/adyen.
org: acme

connections:
  adyen:
    kind: http
    url: https://checkout-test.adyen.com/v71
    openapi: CheckoutService-v71.json
    enabled: true
    auth: { kind: header, name: X-API-Key, value: { env: ADYEN_API_KEY } }
    events:
      each: event.notificationItems.map(item, item.NotificationRequestItem)
      verify:
        kind: hmac
        secret: { env: ADYEN_HMAC_KEY }
        secretEncoding: hex
        encoding: base64
        signature: event.additionalData.hmacSignature
        signedFields:
          - pspReference
          - originalReference
          - merchantAccountCode
          - merchantReference
          - amount.value
          - amount.currency
          - eventCode
          - success
      operation: event.merchantReference
      reference: event.pspReference
      reply: "[accepted]"

  # Adyen does not know whose order a payment is for. The shop does.
  shop:
    kind: http
    url: https://shop.acme.example/api
    enabled: true
    auth: { kind: bearer, token: { env: SHOP_TOKEN } }

tools:
  refund_order:
    connection: adyen
    remote: post-payments-paymentPspReference-refunds
    tier: high
    description: Refund part or all of one order.
    input:
      type: object
      required: [order_id, amount_minor]
      properties:
        order_id: { type: string, maxLength: 64 }
        amount_minor: { type: integer, minimum: 1, description: The amount in cents or pence }
    lookups:
      order:
        connection: shop
        request: { method: GET, path: "/orders/{id}", params: { id: args.order_id } }
        fields: [customer_id, psp_reference, currency, refundable_minor]
    owns: lookups.order.customer_id == subject.id
    rules:
      - deny: args.amount_minor > lookups.order.refundable_minor
        reason: above_refundable
        say: That is more than is left to refund on this order.
    arguments:
      paymentPspReference: lookups.order.psp_reference
      body:
        merchantAccount: '"AcmeECOM"'
        amount: { value: args.amount_minor, currency: lookups.order.currency }
    bind: { body.reference: operation.id }
    output: { fields: [amount.value, amount.currency] }
    write:
      identity: [order_id, amount_minor]
      resource: '"order:" + args.order_id'
      # Adyen answers a repeated key with its first answer for at least seven days.
      idempotencyKey: { header: Idempotency-Key }
      providerDedupes: 7d
      # No reply proves success, and there is no status to read back. Only an event settles the refund.
      pending: http.status == 201 && result.status == "received"
      pendingFor: 1h
      reference: result.pspReference
      failure:
        # Error 704 says that a request with this key is still being processed.
        - when: http.status == 422 && !(has(result.errorCode) && result.errorCode == "704")
          reason: refund_refused
          say: The payment provider refused this refund.
      events:
        applied: >-
          event.eventCode == "REFUND" && event.success == "true"
          && event.originalReference == lookups.order.psp_reference && event.amount.value == args.amount_minor
        failed: >-
          event.eventCode == "REFUND" && event.success == "false"
          || event.eventCode in ["REFUND_FAILED", "REFUNDED_REVERSED"] && event.success == "true"
