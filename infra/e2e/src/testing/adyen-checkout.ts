import { createHmac, randomBytes, randomInt } from "node:crypto";
import { Ajv2020 } from "ajv/dist/2020.js";
import type { Answer, Received } from "./http-provider.ts";

export const adyenSecrets = { ADYEN_API_KEY: "test-api-key", ADYEN_HMAC_KEY: randomBytes(32).toString("hex") };

/** Checks against the published document itself, with none of Onceward's import in between. */
export function refundValidators({ components }) {
  const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema({ components }, "adyen");
  const named = (name: string) => ajv.getSchema(`adyen#/components/schemas/${name}`);
  return {
    request: named("PaymentRefundRequest"),
    response: named("PaymentRefundResponse"),
    key: ajv.compile(components.parameters["Idempotency-Key"].schema),
  };
}

/** Adyen's refund endpoint. It answers a repeated key with its first answer, and has no way to ask after a refund. */
export function adyenCheckout(isValid: ReturnType<typeof refundValidators>) {
  const answers = new Map<string, Answer>();
  const error = (status: number, errorCode: string, message: string) => ({
    status,
    body: { status, errorCode, message, errorType: "validation" },
  });

  const adyen = {
    refunds: [],
    requests: [] as Received[],
    /** Runs once, after the next request has taken effect, and may replace its answer. */
    onNextRequest: undefined as undefined | (() => Answer | undefined | Promise<Answer | undefined>),

    async api(request: Received): Promise<Answer> {
      adyen.requests.push(request);
      const key = request.headers["idempotency-key"] as string;
      const answer = answers.get(key) ?? refund(request);
      answers.set(key, answer);
      const interfere = adyen.onNextRequest;
      adyen.onNextRequest = undefined;
      return (await interfere?.()) ?? answer;
    },
  };

  function refund({ method, path, headers, body }: Received): Answer {
    const [, paymentPspReference] = /^\/payments\/(\w+)\/refunds$/.exec(path) ?? [];
    if (headers["x-api-key"] !== adyenSecrets.ADYEN_API_KEY)
      return error(401, "000", "HTTP Status Response - Unauthorized");
    if (method !== "POST" || !paymentPspReference) return error(404, "000", "Not found");
    const sent = JSON.parse(body);
    if (!isValid.request(sent) || !isValid.key(headers["idempotency-key"])) return error(400, "702", "Invalid request");
    if (paymentPspReference === "UNKNOWN")
      return error(422, "167", "Original pspReference required for this operation");
    const accepted = { ...sent, paymentPspReference, pspReference: `R${randomInt(2 ** 47)}`, status: "received" };
    if (!isValid.response(accepted)) throw new Error("The answer does not meet Adyen's document");
    adyen.refunds.push(accepted);
    return { status: 201, body: accepted };
  }

  return adyen;
}

/** One signed item of a webhook about a refund. */
export function notification(refund, eventCode: string, success = "true") {
  const { pspReference, paymentPspReference, merchantAccount, reference = "", amount } = refund;
  const signed = [
    pspReference,
    paymentPspReference,
    merchantAccount,
    reference,
    amount.value,
    amount.currency,
    eventCode,
    success,
  ];
  const hmacSignature = createHmac("sha256", Buffer.from(adyenSecrets.ADYEN_HMAC_KEY, "hex"))
    .update(signed.join(":"))
    .digest("base64");
  return {
    NotificationRequestItem: {
      pspReference,
      originalReference: paymentPspReference,
      merchantAccountCode: merchantAccount,
      merchantReference: reference,
      amount,
      eventCode,
      success,
      additionalData: { hmacSignature, shopperEmail: "private@shopper.example" },
    },
  };
}
