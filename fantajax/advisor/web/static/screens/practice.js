// Practice: a mock auction, kept beside the real one, in which I name my limit on each lot.

import { Refusal, Waiting } from "../components/panels.js";
import { html } from "../lib/html.js";
import { address, explain } from "../lib/http.js";
import { useQuery } from "../lib/query.js";
import { toast } from "../lib/store.js";
import { post } from "../lib/sync.js";
import { t } from "../lib/text.js";
import { useState } from "../vendor/hooks.js";
import { Playing } from "./practice/playing.js";
import { Review } from "./practice/review.js";

const SKIP_SECONDS = 120; // to the end is every lot that is left

/** @typedef {(content: object) => Promise<void>} Move */

/** @param {{ auction: Auction }} props */
export function PracticeScreen({ auction }) {
  /** @type {Query<{ practice: Practice | null }>} */
  const query = useQuery("/api/practice");
  const [moving, setMoving] = useState(false);
  const practice = query.answer?.practice;

  /** The step is that on the screen, so a move that is sent twice is made once. @type {Move} */
  async function move(content) {
    if (moving) return;
    setMoving(true);
    const body = { ...content, step: practice?.step };
    const seconds = "until" in content || "opponents" in content ? SKIP_SECONDS : 10;
    await post(address("/api/practice", { auction: auction.key }), body, seconds).catch((error) =>
      toast(explain(error), "refused"),
    );
    setMoving(false);
  }

  const props = { practice, move, stale: query.stale || moving };
  if (practice) return html`<${practice.role ? Playing : Review} ...${props} />`;
  return html`
    <div class="welcome stack">
      <div class="intro">
        <h1>${t("Practice")}</h1>
        <p>${t("Bid in a whole auction on your list and rules, skip what you do not care about, and see where you lost points. Your real auction is not touched.")}</p>
      </div>
      <${Refusal} text=${query.error} />
      ${(query.answer || query.error) && !moving ? html`<${Opponents} move=${move} />` : html`<${Waiting} />`}
    </div>
  `;
}

/** @param {{ move: Move }} props */
function Opponents({ move }) {
  const choices = [
    ["room", t("A usual room"), t("Rivals who bid as real managers do.")],
    ["champion", t("The champion"), t("The bidder behind the advice, in every other seat.")],
  ];
  return html`
    <div class="choices">
      ${choices.map(
        ([opponents, title, text]) => html`
        <button class="choice" onClick=${() => move({ opponents })}><b>${title}</b><span>${text}</span></button>`,
      )}
    </div>
  `;
}
