export const style = `
:root { color-scheme: light dark; --ink: light-dark(#1a1f27, #e4e7ec); --faint: light-dark(#5c6673, #9aa4b2);
  --line: light-dark(#e2e5ea, #2b313a); --good: light-dark(#2f7d5b, #5fbf95); --bad: light-dark(#c2412d, #f08a75); }
body { font: 14px/1.5 system-ui, sans-serif; color: var(--ink); background: light-dark(#fff, #14171c); max-width: 72rem; margin: 2.5rem auto; padding: 0 1.5rem; }
h1 { font-size: 1.5rem; margin: 0; } h2 { font-size: 1.05rem; margin: 2.25rem 0 .5rem; }
p, small, th { color: var(--faint); } small { white-space: nowrap; }
table { border-collapse: collapse; width: 100%; table-layout: fixed; }
th, td { text-align: left; padding: .55rem 1rem .55rem 0; border-bottom: 1px solid var(--line); font-variant-numeric: tabular-nums; }
thead th { font-weight: 500; } tbody th { color: var(--ink); font-weight: 400; overflow-wrap: anywhere; } tbody tr:first-child th { font-weight: 650; }
svg { display: block; width: 100%; height: 10px; margin-top: 3px; }
.track { fill: var(--line); } .good { fill: var(--good); } .bad { fill: var(--bad); } .interval { fill: var(--ink); }
details { border-bottom: 1px solid var(--line); padding: .4rem 0; } summary { cursor: pointer; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; margin: .4rem 0 .4rem 1rem; font-size: 13px; }
`;
