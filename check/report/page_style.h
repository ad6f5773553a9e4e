#pragma once

#include <string_view>

namespace tenure::page {

inline constexpr std::string_view kStyle = R"css(
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --well: #f8f9fb; --rule: #d9dde3; --text: #1b2028;
  --quiet: #454d59; --accent: #1b5fc1; --hot: 255 138 60; --error: #b3261e; --warning: #855400;
  --good: #17683a;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1217; --card: #191d24; --well: #13161c; --rule: #333a46; --text: #e6e9ee;
    --quiet: #b0b8c5; --accent: #7db3ff; --hot: 205 85 10; --error: #ff8f85; --warning: #f2bd5c;
    --good: #6fd69b;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 62rem; margin: 0 auto; padding: 1.25rem clamp(.5rem, 3vw, 1.5rem) 3rem;
  background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif;
  overflow-wrap: anywhere;
}
code, .source { font: 13px/1.55 ui-monospace, Menlo, Consolas, monospace; }
a { color: var(--accent); }
h1 { margin: 0; font-size: 1.6rem; line-height: 1.2; }
h2 { margin: 1.75rem 0 .25rem; font-size: 1.2rem; }
h3 { margin: 0 0 .5rem; font-size: 1.02rem; }
p { margin: .5rem 0; }
header p { margin: 0; }
header p, .quiet, dt, thead, figcaption { color: var(--quiet); font-weight: 400; }
section ~ .nothing { display: none; }
.summary { white-space: pre-line; }
.summary::first-letter { text-transform: uppercase; }
article {
  margin: .85rem 0; padding: clamp(.6rem, 2.5vw, 1.1rem); background: var(--card);
  border: 1px solid var(--rule); border-radius: 8px;
}
.tag {
  padding: .05rem .5rem; border: 1px solid; border-radius: 1rem; font-size: .8rem;
  white-space: nowrap; color: var(--quiet);
}
.error { color: var(--error); }
.warning { color: var(--warning); }
.advice { margin: .75rem 0; padding: .15rem .75rem; border-left: 3px solid var(--good); }
.advice::before { content: "Try: "; color: var(--good); font-weight: 600; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .1rem .75rem; margin: 0; }
dt::first-letter { text-transform: uppercase; }
dd { margin: 0; }

table { width: 100%; margin: .25rem 0; border-collapse: collapse; font-size: .92rem; }
th, td { padding: .3rem 0 .3rem clamp(.4rem, 2vw, 1.25rem); font-weight: 400; text-align: right; }
td, thead th { overflow-wrap: normal; font-variant-numeric: tabular-nums; }
th:first-child, .note td { padding-left: 0; text-align: left; overflow-wrap: anywhere; }
tbody tr:not(.note) { border-top: 1px solid var(--rule); }
.note .advice { margin: 0 0 .25rem; }
.bad td { color: var(--error); font-weight: 600; }
.bar { display: block; height: 4px; margin-top: .15rem; }
.bar i { display: block; height: 100%; min-width: 2px; border-radius: 2px; background: var(--accent); }
summary { margin-top: .6rem; cursor: pointer; color: var(--accent); }

.source {
  margin: .4rem 0; padding: .3rem 0; background: var(--well); border: 1px solid var(--rule);
  border-radius: 6px; tab-size: 4;
}
.source div { display: flex; background: rgb(var(--hot) / calc(var(--heat, 0) * .5)); }
.source span { flex: none; width: 5.5ch; padding-right: 1ch; text-align: right; color: var(--quiet); }
.source code { min-width: 0; padding: 0 1ch; white-space: pre-wrap; }
.source .share { width: 6.5ch; color: inherit; }
.source .lanes { width: 6.5ch; }
.source .legend { border-bottom: 1px solid var(--rule); color: var(--quiet); }

figure { margin: .5rem 0 1rem; }
figcaption { font-size: .88rem; }
.sectors {
  display: grid; grid-template-columns: repeat(auto-fill, minmax(6rem, 1fr)); gap: .3rem .5rem;
  margin-top: .4rem; font-size: .7rem; color: var(--quiet); white-space: nowrap;
}
.sector, .banks { display: grid; grid-template-columns: repeat(32, 1fr); }
.sector { height: .85rem; background: var(--rule); }
.sector i { grid-row: 1; background: var(--accent); }
.banks {
  max-width: 32rem; margin-top: .4rem; gap: 1px 0; grid-auto-rows: .4rem;
  background: linear-gradient(90deg, var(--rule) 75%, transparent 0) 0 / calc(100% / 32);
}
.banks i { width: 75%; background: var(--accent); }
.banks .late { background: var(--error); }
@media (max-width: 30rem) {
  code, .source { font-size: 12px; }
  table { font-size: .82rem; }
  .source .lanes { display: none; }
}
@media print { * { print-color-adjust: exact; } }
)css";

}  // namespace tenure::page
