// The parts of the page that are the same for every module.
#pragma once

#include <string_view>

namespace terac::stats {

constexpr std::string_view page_start = R"(<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'">
<meta name=viewport content="width=device-width">
)";

// The checkbox comes before all that it changes, and so needs no script.
constexpr std::string_view page_legend =
    R"(<input type=checkbox id=operands checked><label for=operands>operands</label>
<p class=legend><span class=used>filled slot</span> <span class=c>on its block's critical path</span>
<span class=unused>empty slot</span> <b>live</b> counts the GPR channels that will be read again. Click on a chart to go there.
)";

// Nothing is told by hue alone: the critical path has a mark and a stronger shade, and a limit is bold and marked.
constexpr std::string_view page_style = R"(
:root { color-scheme: light dark; --paper: #fff; --ink: #1b1f24; --faint: #57606a; --line: #d0d7de; --empty: #f3f4f6;
  --cell: #e3eefa; --filled: #9dc1e8; --hot: #ffe9c7; --critical: #9a4300; --fetch: #dff2e4; --fetches: #3c8c58;
  --bar: #d9d0f0; --pressure: #8f7ac9; --link: #0a58b8; --row: 34px }
@media (prefers-color-scheme: dark) { :root { --paper: #14171c; --ink: #e4e8ee; --faint: #a3adba; --line: #39414c;
  --empty: #1d2128; --cell: #1d3149; --filled: #38618f; --hot: #47310f; --critical: #ffbe63; --fetch: #1a3425;
  --fetches: #5cb57c; --bar: #453a6b; --pressure: #8f7ac9; --link: #7db8ff } }
* { box-sizing: border-box }
html { scroll-padding-top: 28px }
body { max-width: 1500px; min-width: 860px; margin: 0 auto; padding: 16px 24px 48px; background: var(--paper);
  color: var(--ink); font: 13px/1.4 system-ui, sans-serif; font-variant-numeric: tabular-nums }
h1 { font-size: 20px; margin: 0 0 8px }
h2 { font-size: 17px; margin: 0; padding: 8px 0; border-top: 2px solid var(--ink) }
h1, h2 { overflow-wrap: anywhere }
h2, nav a, .grid, .legend span { font-family: ui-monospace, Menlo, Consolas, monospace }
small, dt, figcaption, figure i, th, .legend { color: var(--faint); font-weight: normal }
a { color: var(--link) }
input { margin: 0 5px 0 0; vertical-align: -2px }
.legend { display: inline; margin-left: 14px }
.legend span { display: inline-block; margin-right: 6px; padding: 1px 6px; font-size: 11px; color: var(--ink) }
section { margin-top: 24px }
section + section { content-visibility: auto; contain-intrinsic-height: auto calc(400px + var(--rows) * 28px) }
dl { display: grid; grid-template-columns: repeat(auto-fill, minmax(136px, 1fr)); gap: 6px 10px; margin: 0 0 14px }
dt { font-size: 11px }
dd { margin: 0; font-size: 15px; font-weight: 600; overflow-wrap: anywhere }

.overview { display: flex; flex-wrap: wrap; align-items: start; column-gap: 32px }
figure { display: grid; grid-template-columns: 44px minmax(0, calc(var(--groups) * 28px)) auto;
  min-width: 330px; margin: 0 0 14px }
figure i { display: block; height: 14px; padding-right: 8px; font: 11px/12px system-ui, sans-serif; text-align: right }
figure .tall { display: flex; flex-direction: column; justify-content: space-between; height: 56px }
figcaption { grid-column: 2 / 4; contain: inline-size; padding-top: 4px; font-size: 12px }
svg { width: 100%; shape-rendering: crispEdges }
path { vector-effect: non-scaling-stroke }
path.empty { fill: var(--empty) }
path.filled { fill: var(--filled) }
path.critical { fill: var(--critical) }
path.fetches { fill: var(--fetches) }
path.loops { fill: var(--faint) }
path.pressure { fill: var(--pressure) }
path.rules { stroke: var(--paper) }
path.borders { stroke: var(--ink); opacity: .35 }
rect { fill: var(--ink); opacity: 0 }
rect:hover { opacity: .15 }

table { width: 100%; border-spacing: 0; table-layout: fixed }
th, td { padding: 1px 6px; text-align: left; vertical-align: top }
.head { position: sticky; top: 0; z-index: 1; background: var(--paper); border-bottom: 1px solid var(--line) }
.sheet:not(:last-child) { content-visibility: auto; contain-intrinsic-height: auto calc(100 * var(--row)) }
.bar, .grid .l { background: linear-gradient(var(--bar) 0 0) 0 / calc(100% * var(--n) / var(--most)) 100% no-repeat }
nav { --row: 20px; max-height: 320px; margin-top: 16px; overflow: auto }
nav td { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.name { width: 22% }
.blocks { width: auto; margin-bottom: 14px; border-spacing: 0 2px; table-layout: auto; white-space: nowrap }
.blocks th, .blocks td { padding-right: 18px }
.bar { min-width: 110px; border-right: 6px solid var(--paper) }
.limit { --bar: var(--hot); font-weight: 700 }
.limit::after { content: " ◂" }

.grid { font-size: 11px; line-height: 14px }
.grid .head th { padding: 5px 6px; color: var(--ink); font-weight: 700 }
.number { width: 72px }
.live { width: 84px }
.grid .sheet th { text-align: right; white-space: nowrap }
.grid td, .used { background: var(--cell) }
.grid td { border: solid var(--paper); border-width: 0 2px 2px 0; color: var(--faint); white-space: pre-line;
  overflow-wrap: anywhere }
.grid td::first-line { color: var(--ink); font-size: 11px; line-height: 14px }
.grid td:empty, .unused { background: var(--empty) }
.grid .fetch td:not(.l, .c) { background: var(--fetch) }
.grid .c, .legend .c { background: var(--hot); box-shadow: inset 3px 0 var(--critical) }
.grid .c::first-line, .legend .c { font-weight: 700 }
.grid .c::before, .legend .c::before { content: "◆ "; color: var(--critical) }
.grid .cf td, .grid .clause td { background: none }
.grid .clause > * { border-top: 1px solid var(--faint); padding-top: 2px }
.grid .block td { padding: 14px 6px 4px; background: none; font-family: system-ui, sans-serif; white-space: normal }
.grid .block td::first-line { font-size: 13px; line-height: 18px }
.block b { margin-right: 8px }
.block small { float: right; font-size: 12px; line-height: 18px }
tr:target { outline: 2px solid var(--link); outline-offset: -2px }
#operands:not(:checked) ~ main { --row: 19px }
#operands:not(:checked) ~ main .grid tr:not([class]) td { font-size: 0; line-height: 0 }
)";

}  // namespace terac::stats
