export { type Budget, newBudget } from "./budget.ts";
export { callScope } from "./call-scope.ts";
export { checkExpression, type Evaluated, evaluate, fill, holds, references, type Scope } from "./evaluate.ts";
export { compilePattern, estimatePatternSize } from "./pattern.ts";
