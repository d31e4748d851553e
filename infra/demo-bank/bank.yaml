# The demo bank as its administrator maps it. A tool that is not listed here does not exist for the model.
org: demo

connections:
  bank:
    kind: mcp
    url: http://127.0.0.1:7401/mcp
    enabled: true
    auth: { kind: bearer, token: { env: BANK_TOKEN } }
    rateLimit: { perMinute: 600, concurrent: 10 }

tools:
  # Before anyone is identified.

  find_account:
    connection: bank
    remote: customers.find
    tier: read
    access: anonymous
    output: { fields: ["customers[].customer_id"], maxItems: 1 }

  transfer_to_person:
    connection: bank
    remote: support.transfer
    tier: low
    access: anonymous
    bind: { conversation_id: conversation.id }
    narrow: { idempotency_key: { hide: true }, summary: { maxLength: 500 } }
    output: { fields: [transfer_id, status] }
    write:
      identity: [conversation.id]
      resource: '"conversation:" + conversation.id'
      success: result.status == "queued"

  # Reads. The server sets whose records they are, and only the listed fields come back.

  list_cards:
    connection: bank
    remote: cards.list
    tier: read
    bind: { customer_id: subject.id }
    output: { fields: ["cards[].card_id", "cards[].last4", "cards[].status"] }

  list_transactions:
    connection: bank
    remote: transactions.list
    tier: read
    bind: { customer_id: subject.id }
    output:
      fields:
        - transactions[].transaction_id
        - transactions[].merchant
        - transactions[].amount_minor
        - transactions[].currency
      maxItems: 20

  list_orders:
    connection: bank
    remote: orders.list
    tier: read
    bind: { customer_id: subject.id }
    output: { fields: ["orders[].order_id", "orders[].state", "orders[].total_minor"], maxItems: 20 }

  # Low: the subject must be verified.

  freeze_card:
    connection: bank
    remote: cards.freeze
    tier: low
    narrow: { idempotency_key: { hide: true } }
    lookups: &card
      card: { remote: cards.get, arguments: { card_id: args.card_id }, fields: [customer_id, status] }
    owns: lookups.card.customer_id == subject.id
    output: { fields: [card_id, status] }
    write:
      identity: [card_id]
      resource: '"card:" + args.card_id'
      effect: sets_state
      success: result.status == "frozen"
      failure: &cancelled
        - { when: error.text.contains("is cancelled"), reason: card_cancelled, say: This card is cancelled. }
      readBack: &frozen
        remote: cards.get
        arguments: { card_id: args.card_id }
        applied: result.status == "frozen"

  refund_order:
    connection: bank
    remote: orders.refund
    tier: low
    description: Refund part or all of one order.
    bind: { reference: operation.id }
    narrow: { idempotency_key: { hide: true } }
    lookups:
      order: { remote: orders.get, arguments: { order_id: args.order_id }, fields: [customer_id, state] }
    owns: lookups.order.customer_id == subject.id
    rules:
      - deny: args.amount_minor <= 0 || args.amount_minor > 20000
        say: Refunds above £200 go to a person.
    output: { fields: [refund_id, status] }
    write:
      # The note is left out: the same refund in other words is still the same refund.
      identity: [order_id, amount_minor]
      resource: '"order:" + args.order_id'
      caps:
        - { amount: args.amount_minor, max: 50000, window: 24h, say: No more than £500 a day can be refunded here. }
      success: result.status == "refunded"
      failure:
        - { when: error.text.contains("not refundable"), reason: not_refundable, say: This order cannot be refunded. }
      readBack:
        remote: refunds.find
        arguments: { reference: operation.id }
        applied: result.refunds.exists(r, r.reference == operation.id && r.status == "refunded")
        absent: result.refunds == []
        data: result.refunds[0]

  # High: the subject must also confirm this very call.

  unfreeze_card:
    connection: bank
    remote: cards.unfreeze
    tier: high
    narrow: { idempotency_key: { hide: true } }
    lookups: *card
    owns: lookups.card.customer_id == subject.id
    output: { fields: [card_id, status] }
    write:
      identity: [card_id]
      resource: '"card:" + args.card_id'
      effect: sets_state
      success: result.status == "active"
      failure: *cancelled
      readBack: &unfrozen
        remote: cards.get
        arguments: { card_id: args.card_id }
        applied: result.status == "active"

  report_lost_card:
    connection: bank
    tier: high
    description: Freeze a lost card, then cancel it and post a new one.
    input:
      type: object
      properties: { card_id: { type: string } }
      required: [card_id]
    lookups: *card
    owns: lookups.card.customer_id == subject.id
    output: { fields: [card_id, status, replaced_by] }
    write:
      identity: [card_id]
      resource: '"card:" + args.card_id'
      steps:
        - name: freeze
          remote: cards.freeze
          arguments: { card_id: args.card_id }
          effect: sets_state
          success: result.status == "frozen"
          failure: *cancelled
          readBack: *frozen
          # Never run by itself: on-call starts it, if the replacement fails and the card turns up.
          compensate:
            remote: cards.unfreeze
            arguments: { card_id: args.card_id }
            effect: sets_state
            success: result.status == "active"
            readBack: *unfrozen
        - name: replace
          remote: cards.replace
          arguments: { card_id: args.card_id, reference: operation.id }
          success: result.status == "cancelled"
          failure:
            - { when: error.text.contains("no address"), reason: no_address, say: The bank has no address on file. }
          readBack:
            remote: cards.get
            arguments: { card_id: args.card_id }
            applied: lookups.card.status != "cancelled" && result.status == "cancelled"

  # Critical: a member of staff must approve as well.

  open_dispute:
    connection: bank
    remote: disputes.open
    tier: critical
    bind: { customer_id: subject.id, reference: operation.id }
    narrow: { idempotency_key: { hide: true }, reason: { enum: [not_recognised, not_received, charged_twice] } }
    output: { fields: [dispute_id, status] }
    write:
      identity: [transaction_id]
      resource: '"transaction:" + args.transaction_id'
      success: result.status == "open"
      failure:
        - { when: error.text.contains("No such transaction"), reason: not_found, say: That payment was not found. }
      readBack:
        remote: disputes.find
        arguments: { reference: operation.id }
        applied: result.disputes.exists(d, d.reference == operation.id)
        absent: result.disputes == []
        data: result.disputes[0]
